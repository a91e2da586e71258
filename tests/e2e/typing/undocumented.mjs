// Prints what users can reach from the given .d.ts files but cannot read about, or cannot name.
// A type tagged @inline only computes part of another, and need not be exported.
import { dirname, relative, resolve } from "node:path";
import { SyntaxKind } from "typescript/ast";
import { API, SymbolFlags } from "typescript/sync";

const entries = process.argv.slice(2).map((path) => resolve(path));
const root = dirname(entries[0]);
const api = new API({ cwd: root });
const program = api.createProgram(entries, {});
const { checker } = program.getProject();

const MEMBERS = new Set(
  `PropertySignature MethodSignature PropertyDeclaration MethodDeclaration GetAccessor Constructor
  CallSignature ConstructSignature EnumMember`
    .split(/\s+/)
    .map((name) => SyntaxKind[name]),
);
const faults = new Set();
const visited = new Set();

const original = (symbol) =>
  symbol.flags & SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
const ourDeclarations = (symbol) =>
  symbol.declarations
    .filter(({ path }) => path.toLowerCase().startsWith(root.toLowerCase()))
    .map((handle) => handle.resolve());

function commentOf(node) {
  const owner = node.kind === SyntaxKind.VariableDeclaration ? node.parent.parent : node;
  return owner.jsDoc?.map((comment) => comment.getText()).join("") ?? "";
}

function report(node, fault) {
  const name = node.name?.getText() ?? node.getText();
  faults.add(`${relative(root, node.getSourceFile().fileName)}: ${name} ${fault}`);
}

function* exportsOf(module) {
  for (const symbol of checker.getExportsOfModule(module).map(original)) {
    yield symbol;
    if (symbol.flags & SymbolFlags.Module) yield* exportsOf(symbol);
  }
}

const modules = entries.map((path) => checker.getSymbolOfSourceFile(path));
const exported = new Set(modules.flatMap((module) => [...exportsOf(module)]));

/** `isHelper` is for a base, or the value in a `typeof`, which users never have to name. */
function visitSymbol(symbol, isHelper, isInsideInline) {
  if (symbol.flags & SymbolFlags.TypeParameter) return;
  const declarations = ourDeclarations(symbol).filter(({ kind }) => kind !== SyntaxKind.SourceFile);
  const isInline = declarations.some((node) => commentOf(node).includes("@inline"));
  const isPublic = exported.has(symbol);
  for (const node of declarations) {
    if (!(isPublic || isHelper || isInline || isInsideInline)) report(node, "is not exported");
    if (visited.has(node)) continue;
    visited.add(node);
    if (isPublic && !declarations.some(commentOf)) report(node, "has no doc comment");
    visitNode(node, !isPublic && (isInline || isInsideInline));
  }
}

function visitNode(node, isInsideInline) {
  const isHidden = /^(private |protected |#)/.test(node.getText());
  if (isHidden) return;
  if (MEMBERS.has(node.kind) && !commentOf(node) && !isInPattern(node)) {
    report(node, "has no doc comment");
  }
  const reference = referenceIn(node);
  const symbol = reference && checker.getSymbolAtLocation(reference);
  if (symbol) {
    const isHelper = node.exprName || node.parent.kind === SyntaxKind.HeritageClause;
    visitSymbol(original(symbol), isHelper, isInsideInline);
  }
  node.forEachChild((child) => void visitNode(child, isInsideInline));
}

function referenceIn(node) {
  if (node.kind === SyntaxKind.ExpressionWithTypeArguments) return node.expression;
  return node.typeName ?? node.exprName ?? node.qualifier;
}

/** What a conditional type matches against is no member of anything. */
function isInPattern(node) {
  return !!node.parent && (node.parent.extendsType === node || isInPattern(node.parent));
}

for (const symbol of exported) visitSymbol(symbol, false, false);
api.close();
for (const fault of [...faults].sort()) console.log(fault);
