"""What each role may do. Routes reach the bus only through this client, so a new one is bound by it too."""

from decimal import Decimal

from copydesk.client import Client, CopydeskError
from copydesk.contracts.commands import Command, Resume
from copydesk.contracts.events import Event
from copydesk.contracts.request import ResearchRequest, SourceRef
from copydesk_gateway.people import Person

ONLY_READS = "You are a reader, who can read and search but change nothing. Ask a reviewer or an admin."


class NotAllowed(CopydeskError):
    """The person's role does not cover it."""


class PersonsClient(Client):
    def __init__(self, shared: Client, person: Person, default_budget_usd: Decimal) -> None:
        super().__init__(shared.bus)
        # One is made for each request, and an index of its own would read every run again.
        self.index = shared.index
        self._person = person
        self._default_usd = default_budget_usd

    async def upload(self, name: str, data: bytes) -> SourceRef:
        self._must_be_able_to_decide()
        return await super().upload(name, data)

    async def start(self, request: ResearchRequest) -> str:
        self._must_be_able_to_decide()
        if not self._person.may_raise_budget:
            if (request.budget_usd or 0) > self._default_usd and not request.within_default_budget:
                raise NotAllowed(
                    f"Only an admin can give a run more than ${self._default_usd:,.2f}. "
                    "Lower the budget, or leave it out."
                )
            # The orchestrator's default may be lower than the gateway's.
            request = request.model_copy(update={"within_default_budget": True})
        return await super().start(request)

    async def send(self, run_id: str, command: Command) -> Event:
        self._must_be_able_to_decide()
        if isinstance(command, Resume) and command.budget_usd and not self._person.may_raise_budget:
            budget_usd = (await self.status(run_id)).budget_usd
            if command.budget_usd > budget_usd:
                raise NotAllowed(f"Only an admin can raise this run's budget of ${budget_usd:,.2f}.")
        return await super().send(run_id, command.model_copy(update={"by": self._person.name or command.by}))

    def _must_be_able_to_decide(self) -> None:
        if not self._person.may_decide:
            raise NotAllowed(ONLY_READS)
