"""`python -m atc_core` is `atc`, for a checkout in which only the requirements are installed."""

from atc_core.cli import main

if __name__ == "__main__":
    main()
