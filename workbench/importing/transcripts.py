"""Whether transcripts become a corpus of stops, or the outputs of an arm."""

from collections.abc import Sequence

from workbench.document.messages import Message, Option, option_message
from workbench.errors import Notice, WorkbenchError
from workbench.importing.options import ImportOptions
from workbench.readers.sources import Source


def with_each_session(sources: Sequence[Source]) -> list[Source]:
    from workbench.readers.tools.agents.codex import CodexTranscripts
    from workbench.readers.tools.agents.sessions import as_sessions
    from workbench.readers.tools.claude_code import Transcripts

    if not any(isinstance(source, Transcripts | CodexTranscripts) for source in sources):
        raise WorkbenchError(
            "no file is a transcript of Claude Code or Codex",
            place=option_message("each-session"),
            remedy="Check the path, or leave the option out.",
        )
    return [as_sessions(source) if isinstance(source, Transcripts | CodexTranscripts) else source for source in sources]


def warnings_about_ignored_arm(sources: Sequence[Source], options: ImportOptions) -> list[Notice]:
    """Beside a file of results, the name is for that file's arm."""
    are_transcripts = all(source.format in ("claude-code", "codex") for source in sources)
    if not options.arm or options.each_session or not are_transcripts:
        return []
    message = Message(
        "{arm} was not used: transcripts become a corpus, with a row for each stop and no arm. "
        "To make each transcript one output of {name}, add {each_session}.",
        arm=Option("arm"),
        name=options.arm,
        each_session=Option("each-session"),
    )
    return [Notice("arm-ignored", message)]
