// Makes `{:?}` print nothing for strings and I/O errors: node tools/drop-debug.js IN OUT
//
// Each `dyn Error` keeps that code alive, although the module shows errors only through `Display`.

import fs from "node:fs";
import binaryen from "binaryen";

/** `<str as Debug>::fmt` and `<io::Error as Debug>::fmt`, as their names are mangled. */
const UNUSED = /(3fmte|2io5error.*5Error)Nt\w*5Debug3fmt/;

// The next tool sorts functions by their names.
binaryen.setDebugInfo(true);
const module = binaryen.readBinary(fs.readFileSync(process.argv[2]));
for (let place = 0; place < module.getNumFunctions(); place++) {
  const found = new binaryen.Function(module.getFunctionByIndex(place));
  if (UNUSED.test(found.name)) found.body = module.i32.const(0);
}
fs.writeFileSync(process.argv[3], module.emitBinary());
