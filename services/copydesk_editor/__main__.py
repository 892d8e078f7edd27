if __name__ == "__main__":
    from functools import partial

    from copydesk.agents.claude import ClaudeModel
    from copydesk.bus.service import serve
    from copydesk_editor.wiring import wire

    serve("editor", partial(wire, model=ClaudeModel()))
