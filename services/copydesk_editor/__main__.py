if __name__ == "__main__":
    import gc

    gc.disable()  # Until `serve`: it would add a fifth to the time of the imports.

    from functools import partial

    from copydesk.llm.routing import AnyModel
    from copydesk.service.app import serve
    from copydesk_editor.wiring import wire

    serve("editor", partial(wire, model=AnyModel()))
