// A backend that is not Python: oarlock check --command "node examples/gather_tree_backend.js"
// docs/protocol.md describes the messages. Typed arrays are little-endian on every CPU it targets.
const readline = require("node:readline");

const ARRAYS = { int32: Int32Array, int64: BigInt64Array };

class Refusal extends Error {}

function check(condition, message) {
  if (!condition) throw new Refusal(message);
}

function items(tensor) {
  return new ARRAYS[tensor.dtype](Uint8Array.from(Buffer.from(tensor.hex, "hex")).buffer);
}

function gatherTree({ ids, parents }) {
  check(ids.hex && parents.hex, "an input is empty");
  check(ids.shape.length === 3 && ids.dtype in ARRAYS, "ids must be a 3-d tensor of integers");
  check(`${ids.shape}` === `${parents.shape}`, "the shapes differ");
  check(ids.dtype === parents.dtype, "the dtypes differ");

  const [steps, batches, width] = ids.shape;
  const [allIds, allParents, out] = [items(ids), items(parents), items(ids)];
  for (let batch = 0; batch < batches; batch++) {
    for (let beam = 0; beam < width; beam++) {
      let column = beam;
      for (let step = steps - 1; step >= 0; step--) {
        check(column >= 0 && column < width, `the parent ${column} is out of range`);
        const row = (step * batches + batch) * width;
        out[row + beam] = allIds[row + column];
        column = Number(allParents[row + column]);
      }
    }
  }
  return { dtype: ids.dtype, shape: ids.shape, hex: Buffer.from(out.buffer).toString("hex") };
}

const send = (message) => console.log(JSON.stringify(message));

send({ protocol: 1, name: "javascript", version: process.version, operators: ["gather_tree"] });
readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, args } = JSON.parse(line);
  try {
    send({ id, status: "result", value: gatherTree(args) });
  } catch (error) {
    send({ id, status: error instanceof Refusal ? "refusal" : "broken", message: error.message });
  }
});
