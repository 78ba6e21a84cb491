// For each path on standard input, prints "PATH<tab>MODULE" for what TypeScript's parser finds imported.
const ts = require("typescript");
const fs = require("node:fs");

for (const path of fs.readFileSync(0, "utf8").split("\n").filter(Boolean)) {
  const visit = (node) => {
    const isCall = ts.isCallExpression(node) && ["import", "require"].includes(node.expression.getText(file));
    const name = isCall ? node.arguments[0]
      : ts.isExternalModuleReference(node) ? node.expression
      : ts.isImportTypeNode(node) ? node.argument.literal
      : node.moduleSpecifier;
    if (name && ts.isStringLiteralLike(name)) console.log(`${path}\t${name.text.replace(/^node:/, "")}`);
    ts.forEachChild(node, visit);
  };
  const file = ts.createSourceFile(path, fs.readFileSync(path, "utf8"), ts.ScriptTarget.Latest);
  visit(file);
}
