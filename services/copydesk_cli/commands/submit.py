"""`submit` takes the options of `run`, which tells by its name that it need not wait."""

from copydesk_cli.commands.run import run

submit = run
