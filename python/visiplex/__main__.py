"""`python -m visiplex`."""

from visiplex.cli import main

if __name__ == "__main__":
    main()
