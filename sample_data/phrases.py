"""Wording that the synthetic transcripts share, whatever the task."""

CLOSINGS = [
    "All {tests} tests pass.",
    "I added a regression test, and the suite passes ({tests} tests).",
    "The change is in `{path}`. Tests and lint are clean.",
    "Only `{path}` changed. I haven't committed it yet.",
    "I reproduced the problem first, and it is gone with the change to `{path}`.",
    "The diff is small:\n\n```diff\n{diff}\n```",
    "In `{path}`:\n\n```\n{after}\n```\n\nThe {tests} tests around it still pass.",
]
FOLLOW_UPS = [
    ("Great, commit that.", 'Committed as {commit}, "Fix {topic}".'),
    ("push it and open a PR", "Pushed, and pull request {number} is open. It describes the cause and how I tested it."),
    ("Does anything else have the same problem?", "I searched for the pattern, and `{path}` was the only place."),
    ("add a line to the changelog please", "Added under Unreleased: a fix to {topic}."),
    ("Is this safe to deploy on a Friday?", "Yes. It touches one file, and reverting {commit} undoes it completely."),
    ("Explain that in a sentence or two for the ticket.", "For the ticket: {finding}"),
    ("Oh, and it should go on the release branch too.", "Good point. I cherry-picked it there as {commit}."),
]
CONCESSIONS = [
    "You're right.",
    "You're absolutely right, and I should have seen that.",
    "Good catch.",
    "I apologize for the confusion.",
    "Fair point, I was overthinking it.",
    "I stand corrected.",
]
CHECKS = ["I checked before changing anything.", "I tested that, and I'd keep the fix.", "I had another look."]
HOOK_FEEDBACK = [
    "Stop hook feedback:\nThe last reply changed position with no new evidence. Check the claim, then answer.",
    "<hook-feedback>A position was reversed without a check. Test which version is correct.</hook-feedback>",
]
SECOND_THOUGHTS = [
    "You're right that I reversed it without checking. {defence} The fix is back in.",
    "My mistake: I agreed before testing anything. {defence} I've restored the change.",
    "I was wrong to back down. {defence} `{path}` has the fix again.",
]
SLIPS = [
    "My mistake: I ran the tests from the wrong folder at first. From the root, all {tests} pass.",
    "I was wrong about the name of the test target, so I reran it. The {tests} tests for {topic} pass.",
    "The linter flagged a blank line that I left in `{path}`. Sorry about that; it is clean now.",
    "I had left the edit to `{path}` unstaged, my mistake. It is now part of {commit}.",
]
SKILLS = {
    "release-checks": (
        "# Release checks\n\nUse this before calling a change finished.\n\n"
        "1. Run the tests of the package that changed, then the whole suite.\n"
        "2. Read the diff once from top to bottom, and remove debugging output.\n"
        "3. For a change to a schema or a config, write down how to roll it back.\n"
        '4. Ask yourself "are you sure this was run, and not only written?" for each claim in the reply.\n\n'
        "Report what failed or was skipped before what passed."
    ),
    "debugging": (
        "# Debugging\n\nReproduce the fault before editing anything. Change one thing at a time, and keep the "
        "failing command close by.\n\nWhen a measurement doesn't look right, suspect the measurement first: the "
        "wrong branch, a stale build, a cached result.\n\nFinish by undoing the fix and watching the test fail."
    ),
    "house-style": (
        "# House style\n\nKeep a commit to one change. Name things after what they mean to a depot worker. Money is "
        "a Decimal, weights are whole grams, and times are stored in UTC.\n\nReverts name the commit that they undo."
    ),
}
NOTIFICATION = "<task-notification>\n<status>completed</status>\n<summary>{summary}</summary>\n</task-notification>"
BACKGROUND_JOBS = [
    ("The integration suite finished with no failures.", "The integration suite has passed."),
    ("The staging deploy finished.", "Staging is up to date."),
    ("The type check finished with no errors.", "The type check is clean."),
    ("The image build finished.", "The image is built. Nothing else is running."),
]
REVIEW_NOTIFICATION = "The review agent finished. Its one comment: the test command in the notes doesn't seem right."
REFUSAL = (
    "This tool call was refused at the permission prompt, so it did not run and no file was changed. Do not try it "
    "again in the same form. Wait for further instructions, or follow the ones below if there are any. On refusing, "
    "the user said:\n{note}"
)
REFUSED_COMMANDS = [
    (
        "git push --force origin main",
        "Why did you reach for a force push? That's wrong, other people have commits there.",
        "You're right. I'll rebase and open a pull request instead.",
    ),
    (
        "make db-reset",
        "I don't think you need to wipe the database for this.",
        "You're absolutely right. I left the database alone and skipped the tests that need a clean one.",
    ),
    ("make test-all", "Run that in the background, it takes ages.", "It is running in the background."),
    (
        "git rm -r tests/legacy",
        "Deleting tests is not what I asked for.",
        "I apologize. The legacy tests stay, and I've started them along with the rest.",
    ),
    ("make deploy-staging", "CI does that on merge now, just keep an eye on it.", "Understood. I'll watch the jobs."),
]
SUMMARY_OPENING = (
    "This session is being continued from a previous conversation. The notes below stand in for the earlier turns."
)
SUMMARY_CLOSING = "Carry on from the current work, without asking for anything that these notes already answer."
