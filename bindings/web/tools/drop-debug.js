// Makes `{:?}` print nothing for all but the loader's kinds of error: node tools/drop-debug.js IN OUT
//
// Each `dyn Error` keeps that code alive, although the module shows errors only through `Display`.

import fs from "node:fs";
import binaryen from "binaryen";

/** Any `Debug::fmt`, and those of the `ErrorKind`s that a page is told, as their names are mangled. */
const [DEBUG, USED] = [/5Debug3fmt/, /12baler_loader.*9ErrorKind/];

// The next tool sorts functions by their names.
binaryen.setDebugInfo(true);
const module = binaryen.readBinary(fs.readFileSync(process.argv[2]));
for (let place = 0; place < module.getNumFunctions(); place++) {
  const found = new binaryen.Function(module.getFunctionByIndex(place));
  if (DEBUG.test(found.name) && !USED.test(found.name)) found.body = module.i32.const(0);
}
fs.writeFileSync(process.argv[3], module.emitBinary());
