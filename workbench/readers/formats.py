"""The table of formats. The `format` option, its help, its error and the manual's list all come from it.

To add a format, write a recipe in recipes/built_in/, or else a module with a `TableReader` (table_reader.py), a
`ToolReader` (tool_reader.py) or an `ExportReader` (plain_file.py). Then add a line here.

Readers are named as text, so that `--help` loads none of them.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str
    description: str
    reader: str
    """How to recognise it and how to read it: `MODULE:NAME`, below `workbench.readers`."""
    suffixes: tuple[str, ...] = ()
    """Content decides the format. A suffix settles only what the content leaves open."""
    marks: tuple[str, ...] = ()
    """For a tool's export: what the start of every such file has, in lower case. In `a|b`, either will do.

    Its reader is loaded only for a file that has them all, so that other imports don't pay for it.
    """
    signs: tuple[str, ...] | None = None
    """For a `ToolReader`, likewise: the name or start of each file that it recognises has one of these, as written."""


_RECIPE = "recipes.opening:BUILT_IN"


# A file goes to the first format that recognises it, so other tools' results come before plain data.
FORMATS = (
    Format(
        "checkpoints",
        "Folders of test reports, one for each step of a chain",
        "tools.checkpoints.reader:READER",
        signs=("<",),
    ),
    Format(
        "harbor", "Harbor jobs and trials", "tools.agents.harbor:READER", signs=('"trial_name"', '"n_total_trials"')
    ),
    Format(
        "terminal-bench-run",
        "terminal-bench runs, with their logs",
        "tools.agents.terminal_bench:READER",
        signs=('"trial_name"',),
    ),
    Format(
        "inspect",
        "Inspect AI logs, `.eval` or `.json`",
        "tools.inspect_ai.reader:READER",
        signs=("PK\x03\x04", '"eval"'),
    ),
    Format(
        "lm-eval",
        "lm-evaluation-harness samples, with the results beside them",
        "tools.lm_eval.reader:READER",
        signs=('"doc', '"alias"'),
    ),
    Format(
        "promptfoo",
        "promptfoo results, as JSON or JSON Lines",
        "tools.promptfoo.reader:READER",
        signs=('"prompt', '"evalId"', '"testCase"', '"testIdx"', '"gradingResult"', '"raw"', '"output"'),
    ),
    Format("junit", "JUnit XML test reports", "tools.junit.reader:READER", signs=("<",)),
    Format("claude-code", "Claude Code transcripts", "tools.claude_code:READER", signs=('"parentUuid"', '"type"')),
    Format("codex", "Codex transcripts", "tools.agents.codex:READER", signs=('"payload"', '"record_type"')),
    Format("atif", "Agent trajectories in ATIF", "tools.agents.atif:READER", signs=('"ATIF-',)),
    Format(
        "mini-swe-agent",
        "mini-swe-agent trajectories",
        "tools.agents.mini_swe_agent:READER",
        signs=(".traj", '"<returncode>', '"mini_version"', '"trajectory_format"'),
    ),
    Format("swe-agent", "SWE-agent trajectories", "tools.agents.swe_agent:READER", signs=(".traj", '"thought"')),
    Format(
        "helm",
        "HELM runs",
        "tools.helm.reader:READER",
        signs=('"instance_id"', "run_spec.json", "scenario", "stats.json", "instances.json", "display_requests.json"),
    ),
    Format("go-test", "What `go test -json` prints", "tools.go_test:READER", signs=('"Action"',)),
    Format(
        "promptfoo-csv", "promptfoo results, as CSV", "tools.promptfoo.csv_export:READER", marks=("] |named scores",)
    ),
    Format("ctrf", "Common Test Report Format", _RECIPE, marks=('"results"', '"tests"')),
    Format("evalplus", "EvalPlus results", _RECIPE, marks=('"base_status"|"nfiles"',)),
    Format("deepeval", "DeepEval test runs", _RECIPE, marks=('testcases"',)),
    Format("ragas", "Ragas results, as a table", _RECIPE, marks=("contexts", "user_input|user input|question")),
    Format("openai-batch", "The output of an OpenAI batch", _RECIPE, marks=('"custom_id"',)),
    Format("openai-batch-input", "The requests of an OpenAI batch, as a corpus", _RECIPE, marks=('"custom_id"',)),
    Format(
        "phoenix",
        "A Phoenix experiment, as CSV or JSON",
        _RECIPE,
        marks=("reference_output|reference output|repetition_number",),
    ),
    Format("langfuse", "Traces exported from Langfuse", _RECIPE, marks=("timestamp", "tags", "name")),
    Format("terminal-bench", "terminal-bench results", _RECIPE, marks=('"trial_name"',)),
    Format("tau2", "τ²-bench results", _RECIPE, marks=('"agent_info"',)),
    Format("parquet", "Parquet", "tables.columnar:PARQUET", (".parquet",)),
    Format("arrow", "Arrow files and streams", "tables.columnar:ARROW", (".arrow", ".arrows", ".feather", ".ipc")),
    Format("xlsx", "One sheet of an Excel workbook", "tables.workbook:XLSX", (".xlsx",)),
    Format(
        "csv",
        "Cells split by commas, tabs, semicolons or bars",
        "tables.delimited:CSV",
        (".csv", ".tsv", ".tab", ".psv"),
    ),
    Format("tsv", "Cells split by tabs, whatever else the lines hold", "tables.delimited:TSV"),
    Format("jsonl", "One JSON object a line", "tables.json_lines:JSONL", (".jsonl", ".ndjson", ".jsonlines")),
    Format("json", "A JSON array of records, or an object that holds them", "tables.json_document:JSON", (".json",)),
    Format("lines", "One output a line, with no header. Rows pair by line number", "tables.lines:LINES"),
    Format("text", "Each file is the text of one row", "tables.file_per_row:TEXT", signs=()),
)

FORMAT_NAMES = tuple(format.name for format in FORMATS)
