if __name__ == "__main__":
    from copydesk.service.app import serve
    from copydesk_budget.wiring import wire

    serve("budget", wire)
