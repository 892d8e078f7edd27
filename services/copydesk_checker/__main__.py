if __name__ == "__main__":
    import sys
    from functools import partial

    from copydesk.llm.claude import ClaudeModel
    from copydesk.service.app import serve
    from copydesk_checker.wiring import wire

    serve("checker", partial(wire, model=ClaudeModel(), domains=sys.argv[1:]))
