// Runs in the frame of Chromium's PDF viewer, whose members are private and may change with any release.
/** The file that the viewer shows, asked for as its Save button does, or null while the viewer is not ready.
 * @param {number} most bytes, past which the rest is not fetched */
export async function viewedFile(most) {
  const viewer = /** @type {any} */ (document.querySelector("pdf-viewer"));
  if (viewer?.showPasswordDialog_) return "encrypted";
  if (viewer?.showErrorDialog) return "damaged";
  if (viewer?.loadState_ !== "success") return null;
  const plugin = viewer.pluginController_;
  const blocks = [];
  try {
    for (let at = 0, total = 0; !at || at < total; ) {
      const block = await plugin.getSaveDataBlock("ORIGINAL", at, Math.min(total - at, 16e6));
      total ||= block.totalFileSize;
      if (!block.dataToSave.byteLength) return "damaged";
      blocks.push(block.dataToSave);
      at += block.dataToSave.byteLength;
      if (at > most) break;
    }
  } finally {
    plugin.releaseSaveInBlockBuffers();
  }
  return new Blob(blocks);
}
