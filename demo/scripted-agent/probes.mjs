// What the scripted QA hands to Tidemill for each criterion, in order: a command with inputs that no test has.
const probe = (file, test) => `node -e 'import("./src/${file}.js").then((m) => ${test})'`;

export const probes = {
  'TILL-1': [
    probe('money', 'assert.equal(m.formatMoney(70005), "$700.05")'),
    probe('money', 'assert.equal(m.formatMoney(-420), "-$4.20")'),
  ],
  'TILL-2': [
    probe('order', 'assert.equal(m.readOrder("3 x Jam @ 1.15")[0].cents, 115)'),
    probe('order', 'assert.throws(() => m.readOrder("two buns"), /two buns/)'),
  ],
  'TILL-3': [probe('discount', 'assert.equal(m.discount(1234, 10), 123)')],
  'TILL-5': [
    probe('receipt', 'assert.match(m.receipt("3 x Jam @ 1.15"), /Jam +.3.45\\nTotal +.3.45/)'),
    probe('receipt', 'assert.match(m.receipt("1 x Pie @ 8.00", 25), /off +-.2.00\\nTotal +.6.00/)'),
    // The words of a revision are one more criterion.
    probe('receipt', 'assert.match(m.receipt("9 x Pie @ 8.00", 5), /(\\n.{20}){3}$/)'),
  ],
};
