// Bundles src into bundle, which is committed so that `go build` needs no npm.
import { readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const common = {
  loader: { ".html": "copy", ".svg": "copy" },
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
};

await rm("bundle", { recursive: true, force: true });
await build({
  ...common,
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  outdir: "bundle",
  chunkNames: "[name]",
  splitting: true,
});
// Only the static page has these. Go embeds no folder whose name starts with an underscore.
await build({ ...common, entryPoints: ["src/static/start.ts", "src/static/index.html"], outdir: "bundle/_static" });
await build({ ...common, entryPoints: ["src/static/worker.ts"], outdir: "bundle/_static", format: "iife" });

let notices = "";
for (const name of ["preact", "@preact/signals", "three"]) {
  notices += `${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, "utf8")}\n`;
}
await writeFile("bundle/licenses.txt", notices);
