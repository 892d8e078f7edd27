if __name__ == "__main__":
    from copydesk.bus.service import serve
    from copydesk_editor.wiring import wire

    serve("editor", wire)
