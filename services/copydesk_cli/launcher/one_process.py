"""All five services in one process, for work that takes less time than five processes take to start.

They still talk only over NATS. Usage: python -m copydesk_cli.launcher.one_process
"""

if __name__ == "__main__":
    import gc

    gc.disable()  # Until `serve_together`: it would add a fifth to the time of the imports.

    from functools import partial

    from copydesk.llm.routing import AnyModel
    from copydesk.service.app import serve_together
    from copydesk_budget.wiring import wire as budget
    from copydesk_checker.wiring import wire as checker
    from copydesk_editor.wiring import wire as editor
    from copydesk_librarian.wiring import wire as librarian
    from copydesk_orchestrator.wiring import wire as orchestrator

    serve_together(
        {
            "librarian": librarian,
            "editor": partial(editor, model=AnyModel()),
            "checker": partial(checker, model=AnyModel()),
        },
        {"budget": budget, "orchestrator": orchestrator},
    )
