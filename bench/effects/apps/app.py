"""A running app, as the benchmark and tests see it."""

from dataclasses import dataclass

PASSWORD = "correct-horse-7"


@dataclass
class App:
    # Ends with a slash.
    url: str
    # The steps that sign in.
    sign_in_steps: tuple
    # A selector for what pages show only while the user is signed out.
    signed_out: str
    stores: tuple

    async def sign_in(self, session):
        for step in self.sign_in_steps:
            reply = await step.run(session, self.url)
            if not reply["ok"]:
                raise RuntimeError(f"could not sign in: {step}: {reply['error']}")

    def read(self):
        """All that the app has stored, as `{table: {key: row}}`. Files and mail are tables too."""
        return {table: rows for store in self.stores for table, rows in store.read().items()}

    def save(self):
        """Make the present data what `reset` goes back to."""
        for store in self.stores:
            store.save()

    def reset(self):
        for store in self.stores:
            store.reset()
