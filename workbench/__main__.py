"""The start of the program, for both `workbench` and `python -m workbench`."""

import gc


def run() -> None:
    # Loading modules makes many objects and no garbage. Looking through them, while loading and again on exit,
    # would take a quarter of a short command's time.
    gc.set_threshold(100_000)
    from workbench.cli.main import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
