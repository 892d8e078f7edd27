if __name__ == "__main__":
    import sys
    from functools import partial

    from copydesk.agents.claude import ClaudeModel
    from copydesk.bus.service import serve
    from copydesk_checker.wiring import wire

    serve("checker", partial(wire, model=ClaudeModel(), domains=sys.argv[1:]))
