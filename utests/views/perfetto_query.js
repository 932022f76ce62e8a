// Asks Perfetto's own trace processor about an export:
//
//     node perfetto_query.js FOLDER TRACE SQL...
//
// FOLDER holds the engine_bundle.js and trace_processor.wasm of a build of Perfetto's UI.
// Prints the rows of each query, with tabs between cells.
'use strict';
const fs = require('fs');
const path = require('path');
const vm = require('vm');

const [folder, trace, ...queries] = process.argv.slice(2);

const varint = n => n < 128 ? [n] : [n % 128 + 128, ...varint(Math.floor(n / 128))];
const numberField = (id, n) => Buffer.from([...varint(id * 8), ...varint(n)]);
const bytesField = (id, bytes) =>
  Buffer.concat([Buffer.from([...varint(id * 8 + 2), ...varint(bytes.length)]), bytes]);

function takeVarint(cursor) {
  let value = 0n;
  for (let shift = 0n; ; shift += 7n) {
    const byte = cursor.bytes[cursor.at++];
    value |= BigInt(byte & 127) << shift;
    if (byte < 128) return BigInt.asIntN(64, value);
  }
}

// The values of the length-prefixed field `id` of a message.
function fields(bytes, id) {
  const found = [];
  for (const cursor = {bytes, at: 0}; cursor.at < bytes.length;) {
    const tag = Number(takeVarint(cursor));
    const size = tag % 8 === 1 ? 8 : Number(takeVarint(cursor));
    if (tag === id * 8 + 2) found.push(bytes.subarray(cursor.at, cursor.at + size));
    if (tag % 8 !== 0) cursor.at += size;
  }
  return found;
}

function cellsOf(batch) {
  const joined = id => Buffer.concat(fields(batch, id));
  const integers = {bytes: joined(2), at: 0};
  const floats = {bytes: joined(3), at: -8};
  const strings = joined(5).toString().split('\0');
  const readers = {
    1: () => 'NULL',
    2: () => takeVarint(integers),
    3: () => floats.bytes.readDoubleLE(floats.at += 8),
    4: () => strings.shift(),
  };
  return [...joined(1)].map(type => readers[type]());
}

// Runs the bundle as the web worker that it was built to be. Gives a function that makes one call.
async function startEngine() {
  const worker = Object.assign(globalThis, {
    self: globalThis,
    importScripts() {},
    location: {href: 'engine_bundle.js'},
    XMLHttpRequest: class {
      open(method, name) { this.response = fs.readFileSync(path.join(folder, name)); }
      send() {}
    },
  });
  vm.runInThisContext(fs.readFileSync(path.join(folder, 'engine_bundle.js'), 'utf8')
    .replace('const wasmBridge =', 'const wasmBridge = self.bridge ='));
  await worker.bridge.whenInitialized;
  let replies;
  const port = {postMessage: data => replies.push(data)};
  worker.onmessage({data: port});
  let sequence = 0;
  return (method, ...body) => {
    replies = [];
    const call = Buffer.concat([numberField(1, sequence++), numberField(2, method), ...body]);
    port.onmessage({data: bytesField(1, call)});
    return fields(Buffer.concat(replies), 1);
  };
}

function checked(results) {
  const [error] = results.flatMap(result => fields(result, 2));
  if (error?.length) throw new Error(error.toString());
  return results;
}

startEngine().then(call => {
  const [APPEND, FINISH, QUERY] = [1, 2, 3];
  checked(call(APPEND, bytesField(101, fs.readFileSync(trace))).flatMap(r => fields(r, 201)));
  call(FINISH);
  for (const sql of queries) {
    const replies = call(QUERY, bytesField(103, bytesField(1, Buffer.from(sql))));
    const results = checked(replies.flatMap(reply => fields(reply, 203)));
    const width = fields(results[0], 1).length;
    const cells = results.flatMap(result => fields(result, 3)).flatMap(cellsOf);
    while (cells.length) console.log(cells.splice(0, width).join('\t'));
  }
});
