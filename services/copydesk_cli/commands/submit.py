"""`submit` is the function `run`, which returns at once when it is called by this name."""

from copydesk_cli.commands.run import run

submit = run
