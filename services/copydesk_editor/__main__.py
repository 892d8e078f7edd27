if __name__ == "__main__":
    from functools import partial

    from copydesk.llm.routing import AnyModel
    from copydesk.service.app import serve
    from copydesk_editor.wiring import wire

    serve("editor", partial(wire, model=AnyModel()))
