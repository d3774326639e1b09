const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join("\n");
export const ticks = (count) => `\nrun "r" {${"p tick;".repeat(count)}}`;
const growing = (next) => `process p\noutput o = constant(p, 0).tick_scan(0, |s, _| (${next}, s == s)).latest(0)${ticks(300)}`;
/** Each text with a part of its refusal. */
export const PAST_A_LIMIT = {
  "deep text": [`const a = ${"(".repeat(5000)}1${")".repeat(5000)}`, "200 deep"],
  "a long chain": [`process p\nlet a = source_iter(p, [1])${".unique()".repeat(30_000)}`, "20,000 nodes"],
  "calls that double": [`process p\ngraph g0(x) { return x.unique() }\n${lines(40, (i) => `graph g${i + 1}(x) { return x.g${i}().g${i}() }`)}\nlet a = source_iter(p, []).g40()`, "limit"],
  "too many members": ["cluster c = 257", "256"],
  "a value that deepens": [growing("[s]"), "200 deep"],
  "a value that doubles by sharing": [growing("(s, s)"), "limit"],
  "a huge list": ["const a = 0..100000000000", "limit"],
};
