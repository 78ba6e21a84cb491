// For each path on standard input, prints "PATH<tab>MODULE" for each `use`, `extern crate` and path that syn finds.
// A path that begins with a name of the file's own is left out. Macros are read where they hold ordinary code;
// the module "?" says that one does not.
use std::collections::HashSet;
use syn::{parse::Parser, punctuated::Punctuated, visit::{self, Visit}, UseTree};

#[derive(Default)]
struct Found { used: Vec<String>, paths: Vec<String>, bound: HashSet<String>, modules: HashSet<String>, unread: bool }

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
        self.bound.extend(alias.or(path.rsplit_once("::").map(|(_, last)| last.to_string())));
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
        let names = found.used.iter().chain(found.paths.iter().filter(|name| name.starts_with(char::is_lowercase) && !found.bound.contains(&first(name))));
        names.filter(|name| !found.modules.contains(&first(name))).for_each(|name| println!("{path}\t{name}"));
    }
}
