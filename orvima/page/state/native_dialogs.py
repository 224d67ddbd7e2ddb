"""The browser's own dialogs that CDP cannot answer: printing, and the pickers of the File System Access API.

The hook keeps them from opening unless a person asked, since nobody may be there to close one.
"""

from functools import partial

from orvima.cdp.connection import CdpSession, Json
from orvima.page.attribution import Attribution
from orvima.page.state.frames import WORLD

_BINDING = "orvimaNativeDialog"
_NEXT_STEPS = {
    "print": "The page asked to print, and nothing was printed. Use browse_save_pdf.",
    "showOpenFilePicker": "This opens a file chooser. Use browse_set_files on it.",
    "showSaveFilePicker": "This asks where to save a file, and nothing was saved. Use browse_download on it.",
    "showDirectoryPicker": "This asks for a folder, which only your user can choose, in the browser's own window.",
}


class NativeDialogs:
    def __init__(self, attribution: Attribution) -> None:
        self._attribution = attribution
        # The function that the page called last during the present action.
        self.asked: str | None = None
        # The picker for which the present action has put a stand-in.
        self.answering: str | None = None
        # A person's print dialog is open. It stops the page, as a busy script would.
        self.printing = False

    def action_began(self) -> None:
        self.asked = self.answering = None

    @property
    def next_step(self) -> str:
        if self.asked and self.asked == self.answering:  # The page had kept the function that the stand-in replaced.
            return "Only your user can answer this page's file picker, in the browser's own window."
        return _NEXT_STEPS.get(self.asked or "", "")

    def follow(self, session: CdpSession) -> None:
        session.on("Runtime.bindingCalled", partial(self._reported, session))
        session.post("Runtime.addBinding", name=_BINDING, executionContextName=WORLD)

    def _reported(self, session: CdpSession, event: Json) -> None:
        if event["name"] != _BINDING:
            return
        news = event["payload"]
        self.printing = news == "printing"
        if news == "print" and not self._attribution.last:
            # The hook cannot tell who opened a page that prints itself. It was a person, so it prints after all.
            self.printing = True
            command = session.post("Runtime.evaluate", expression="print()", contextId=event["executionContextId"])
            command.on_done(lambda: setattr(self, "printing", False))
        elif news in _NEXT_STEPS:
            self.asked = news
