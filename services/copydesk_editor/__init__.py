"""The editor: plans, researches, drafts, revises, stitches and polishes, on either engine."""
