"""The operator, who does what `status` and the runbooks say and nothing else.

Where a runbook says to look the flat up in the CRM or to ask the developer, the truth answers.
"""

_MOST_ROUNDS = 12


class Operator:
    def __init__(self, desk, crm):
        self._desk, self._crm = desk, crm
        self.messages = {}
        """What `dlq show` shows, by the message's number."""
        self.sellers_word = None
        """What the developer would say, if asked why the flat is off sale."""

    def act(self, pick):
        """Deals with one thing that `status` lists, or with a complaint about a stuck hold."""
        board = self._desk.board
        item = pick((None, *board.letters, *sorted(board.concerns)))
        if item is None:
            yield from self._release_if_over()
        elif item in board.concerns:
            yield from self._deal_with_concern(item)
        else:
            yield from self._deal_with_letter(item, pick(("resend", "discard")))

    def clear_status(self):
        """A healthy CRM's letters must settle with no release and no discard."""
        desk = self._desk
        for _ in range(_MOST_ROUNDS):
            before = desk.board[:10]
            for concern in sorted(desk.board.concerns):
                if concern in desk.board.concerns:
                    yield from self._deal_with_concern(concern)
            for letter in desk.board.letters:
                is_repairable = not desk.is_healthy or letter[0] == "INVALID_STATUS_TRANSITION"
                if letter in desk.board.letters and is_repairable:
                    yield from self._deal_with_letter(letter, "reconcile")
            if desk.board[:10] == before:
                return

    def run_nightly(self):
        """Each difference that is left says what a person must do."""
        yield from self.reconcile(self._crm.export("whole"))
        if self._desk.board.answer in ("sold-here", "hidden-here"):
            yield from self._lift_what_is_untrue()
            yield from self.reconcile(self._crm.export("whole"))

    def reconcile(self, export):
        """With `--relist` if the export denies the board's sale."""
        desk = self._desk
        relist = desk.board.status == "Sold" and export.status != "Sold"
        yield from desk.reconcile(export, relist=relist)

    def restore(self, *, is_compacted):
        """Postgres was restored or failed over. What takes the flat off sale comes first."""
        desk = self._desk
        yield from desk.restore(is_compacted=is_compacted)
        wanted, shown = desk.oracle.hides, desk.board.off_sale
        for whose, reason, hide in (
            ("flat", "Hide", desk.hide),
            ("project", "ProjectHide", desk.hide_project),
        ):
            if whose in wanted and reason not in shown:
                wanted.remove(whose)  # It stands again only if it is obeyed again.
                yield from hide(when_free=True)
        yield from self.reconcile(self._crm.export("whole"))
        if not desk.oracle.hides and desk.board.off_sale & {"Hide", "ProjectHide"}:
            yield from desk.unhide(overrule=False)
        for repeat, *arguments in desk.since_backup:
            yield from repeat(*arguments)

    @property
    def _is_sold(self):
        return self._crm.card[0] == "Sold" or self.sellers_word == "Sold"

    def _deal_with_letter(self, letter, way):
        """Dead letters are piling up."""
        desk, (code, number) = self._desk, letter
        message = self.messages.get(number)
        if code == "HOLD_MISMATCH":
            yield from self._release_if_over()
        elif code == "INVALID_STATUS_TRANSITION":
            yield from self._lift_what_is_untrue()
        elif not desk.board.status:
            return
        elif message is None or way == "reconcile":
            yield from self.reconcile(self._crm.export("whole"))
        elif way == "discard" or message.fact.is_false:
            yield from desk.discard(letter)
        elif code == "SET_ASIDE":
            yield from desk.replay(message)
        elif code == "INVALID":
            yield from desk.deliver(message._replace(flaw=None))
        is_unanswerable = code == "TENANT_MISMATCH" or (
            message and (message.fact.is_false or not message.fact.is_claim)
        )
        if way == "reconcile" and is_unanswerable and letter in desk.board.letters:
            yield from desk.discard(letter)

    def _deal_with_concern(self, concern):
        """Something needs a person."""
        desk, running = self._desk, self._crm.running
        is_resold = running and running.sold_at and desk.board.sold_at != running.sold_at
        if concern == "second-sale" and is_resold:
            yield from desk.relist()
        else:
            yield from self._lift_what_is_untrue()
        # A list's concern stays open while a hide, or a word that no list has yet, stands.
        is_unlisted = self.sellers_word and not desk.oracle.lists.against_sale()
        is_deferred = concern == "list-disagrees" and (desk.oracle.hides or is_unlisted)
        if concern in desk.board.concerns and not is_deferred:
            if concern != "list-disagrees" and self.sellers_word == "Sold":
                desk.is_healthy = False  # If the seller's sale ends too, only an export will tell.
            yield from desk.acknowledge(concern)

    def _release_if_over(self):
        """A flat is stuck on hold."""
        if self._desk.board.holder not in (None, self._crm.card[1]):
            yield from self._desk.release(self._desk.board.holder)

    def _lift_what_is_untrue(self):
        """With the command that the flat's card names for each reason."""
        desk = self._desk
        for _ in range(_MOST_ROUNDS):
            board, hides = desk.board, desk.oracle.hides
            if board.status == "Sold" and not self._is_sold:
                yield from desk.relist()
            elif board.off_sale - {"Doubt"} and not (hides or self.sellers_word):
                yield from desk.unhide(overrule=True)
            if desk.board.version == board.version:
                return
