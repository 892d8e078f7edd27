if __name__ == "__main__":
    from copydesk.service.app import serve
    from copydesk_librarian.wiring import wire

    serve("librarian", wire)
