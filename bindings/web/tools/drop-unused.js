// Empties functions that the compiler cannot prove unused: node tools/drop-unused.js IN OUT
//
// Each `dyn Error` keeps its `Debug` alive, although the module shows errors only through `Display`. BLAKE3 keeps its
// portable code, although a module that is built with SIMD never chooses that.

import fs from "node:fs";
import binaryen from "binaryen";

/** Any `Debug::fmt`, and those of the `ErrorKind`s that a page is told, as their names are mangled. */
const [DEBUG, USED] = [/5Debug3fmt/, /12baler_loader.*9ErrorKind/];
const PORTABLE_HASH = /6blake3.*8portable/;

// The next tool sorts functions by their names.
binaryen.setDebugInfo(true);
const module = binaryen.readBinary(fs.readFileSync(process.argv[2]));
for (let place = 0; place < module.getNumFunctions(); place++) {
  const found = new binaryen.Function(module.getFunctionByIndex(place));
  if (DEBUG.test(found.name) && !USED.test(found.name)) found.body = module.i32.const(0);
  if (PORTABLE_HASH.test(found.name)) found.body = module.unreachable();
}
fs.writeFileSync(process.argv[3], module.emitBinary());
