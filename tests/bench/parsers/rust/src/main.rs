// For each path on standard input, prints "PATH<tab>MODULE" for each `use`, `extern crate` and path that syn finds.
// A name that a `use` binds is written out, and the file's own modules and types are left out.
// Macros are read where they hold ordinary code; the module "?" says that a macro or an attribute does not.
use std::collections::{HashMap, HashSet};
use syn::{parse::Parser, punctuated::Punctuated, visit::{self, Visit}, UseTree};

#[derive(Default)]
struct Found { used: Vec<String>, paths: Vec<String>, bound: HashMap<String, String>, modules: HashSet<String>, unread: bool }

impl Found {
    fn tree(&mut self, prefix: &str, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(path) => return self.tree(&format!("{prefix}{}::", path.ident), &path.tree),
            UseTree::Group(group) => return group.items.iter().for_each(|item| self.tree(prefix, item)),
            UseTree::Glob(_) => ("*".to_string(), None),
            UseTree::Name(one) => (one.ident.to_string(), None),
            UseTree::Rename(one) => (one.ident.to_string(), Some(one.rename.to_string())),
        };
        let path = format!("{prefix}{name}").trim_end_matches("::self").to_string();
        if let Some(name) = alias.or(path.rsplit_once("::").map(|(_, last)| last.to_string())) {
            self.bound.insert(name, path.clone());
        }
        self.used.push(path);
    }
}

impl Visit<'_> for Found {
    fn visit_item_use(&mut self, item: &syn::ItemUse) { self.tree("", &item.tree) }
    fn visit_item_extern_crate(&mut self, item: &syn::ItemExternCrate) { self.used.push(item.ident.to_string()) }
    fn visit_item_mod(&mut self, item: &syn::ItemMod) {
        self.modules.insert(item.ident.to_string());
        visit::visit_item_mod(self, item)
    }
    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|one| one.ident.to_string()).collect::<Vec<_>>().join("::"))
        }
        visit::visit_path(self, path)
    }
    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.unread |= !attribute.path.is_ident("doc") && attribute.tokens.to_string().contains("::");
        visit::visit_attribute(self, attribute)
    }
    fn visit_macro(&mut self, call: &syn::Macro) {
        self.visit_path(&call.path);
        if let Ok(statements) = syn::Block::parse_within.parse2(call.tokens.clone()) {
            statements.iter().for_each(|one| self.visit_stmt(one))
        } else if let Ok(values) = call.parse_body_with(Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated) {
            values.iter().for_each(|one| self.visit_expr(one))
        } else {
            self.unread = true
        }
    }
}

fn main() {
    for path in std::io::stdin().lines().flatten() {
        let mut found = Found::default();
        match std::fs::read_to_string(&path).ok().and_then(|text| syn::parse_file(&text).ok()) {
            Some(file) => found.visit_file(&file),
            None => found.unread = true,
        }
        if found.unread { println!("{path}\t?") }
        let first = |name: &String| name.split("::").next().unwrap().to_string();
        let written_out = |name: &String| match found.bound.get(&first(name)) {
            Some(path) => name.replacen(&first(name), path, 1),
            None => name.clone(),
        };
        let paths = found.paths.iter().map(written_out).filter(|name| name.starts_with(char::is_lowercase));
        let names = found.used.iter().cloned().chain(paths);
        names.filter(|name| !found.modules.contains(&first(name))).for_each(|name| println!("{path}\t{name}"));
    }
}
