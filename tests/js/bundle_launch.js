// Prints how Claude Desktop would start an unpacked bundle, by its maker's own library.
const [library, folder, choices] = process.argv.slice(2);
const { getMcpConfigForManifest } = await import(library);
const { readFile } = await import("node:fs/promises");
const manifest = JSON.parse(await readFile(`${folder}/manifest.json`, "utf8"));
const options = {
  manifest,
  extensionPath: folder,
  systemDirs: {},
  userConfig: JSON.parse(choices),
  pathSeparator: "/",
};
console.log(JSON.stringify(await getMcpConfigForManifest(options)));
