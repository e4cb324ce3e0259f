// Bundles src into bundle, which is committed so that `go build` needs no npm.
import { readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

await rm("bundle", { recursive: true, force: true });
await build({
  entryPoints: ["src/main.tsx", "src/index.html", "src/icon.svg"],
  loader: { ".html": "copy", ".svg": "copy" },
  outdir: "bundle",
  chunkNames: "[name]",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: "es2022",
  legalComments: "none",
});

let notices = "";
for (const name of ["preact", "@preact/signals", "three"]) {
  notices += `${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, "utf8")}\n`;
}
await writeFile("bundle/licenses.txt", notices);
