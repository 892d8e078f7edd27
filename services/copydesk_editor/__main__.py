if __name__ == "__main__":
    from functools import partial

    from copydesk.llm.claude import ClaudeModel
    from copydesk.service.app import serve
    from copydesk_editor.wiring import wire

    serve("editor", partial(wire, model=ClaudeModel()))
