if __name__ == "__main__":
    from copydesk.bus.service import serve
    from copydesk_budget.wiring import wire

    serve("budget", wire)
