//! Generates the protocol's TypeScript types: one namespace for each feature, and the combined tables.

use crate::protocol::{EffectError, HostMessage};
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

/// Provides the TypeScript declarations of a protocol. [`protocol!`](crate::protocol!) implements it.
pub trait Describe {
    /// Returns the namespace with every hook, effect and subscription.
    fn describe() -> Namespace;
}

/// The declarations of one feature.
#[derive(Default)]
pub struct Namespace {
    name: &'static str,
    types: BTreeMap<String, String>,
    hooks: String,
    effects: String,
    subscriptions: String,
}

fn create_config() -> Config {
    Config::new().with_large_int("number")
}

impl TypeVisitor for Namespace {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        T::visit_generics(self);
        if T::output_path().is_none() {
            return;
        }
        let name = T::ident(&create_config());
        let declaration = T::decl(&create_config());
        match self.types.insert(name.clone(), declaration.clone()) {
            Some(existing) => assert_eq!(existing, declaration, "namespace {} has two types named {name}", self.name),
            None => T::visit_dependencies(self),
        }
    }
}

impl Namespace {
    /// Creates an empty namespace.
    pub fn new(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    /// Adds a type that no hook or effect mentions, such as the return type of a playground export.
    pub fn with_type<T: TS + 'static>(mut self) -> Self {
        self.visit::<T>();
        self
    }

    /// Adds a member to the `Hooks` interface.
    pub fn add_hook<Input: TS + 'static, Output: TS + 'static>(&mut self, name: &str) {
        let member = self.format_member::<Input, Output>(name);
        self.hooks += &member;
    }

    /// Adds a member to the `Effects` interface.
    pub fn add_effect<Input: TS + 'static, Output: TS + 'static>(&mut self, name: &str) {
        let member = self.format_member::<Input, Output>(name);
        self.effects += &member;
    }

    /// Adds a key to the `Subscriptions` interface.
    pub fn add_subscription(&mut self, name: &str) {
        self.subscriptions += &format!("  {name:?}: true;\n");
    }

    fn format_member<Input: TS + 'static, Output: TS + 'static>(&mut self, name: &str) -> String {
        self.visit::<Input>();
        self.visit::<Output>();
        let config = create_config();
        format!("  {name:?}: {{ input: {}; output: {} }};\n", Input::name(&config), Output::name(&config))
    }

    fn format_types(&self) -> String {
        self.types.values().map(|declaration| format!("export {declaration}\n")).collect()
    }

    fn format_declaration(&self) -> String {
        let mut body = self.format_types();
        body += &format!("export interface Hooks {{\n{}}}\n", self.hooks);
        body += &format!("export interface Effects {{\n{}}}\n", self.effects);
        body += &format!("export interface Subscriptions {{\n{}}}\n", self.subscriptions);
        format!("export declare namespace {} {{\n{body}}}\n", self.name)
    }
}

/// Returns the source of `extension/generated/protocol.ts`.
pub fn generate_protocol(namespaces: &[Namespace]) -> String {
    let root = Namespace::default().with_type::<HostMessage>().with_type::<EffectError>();
    let mut source = format!("// Generated from the Rust types. Do not edit.\n{}", root.format_types());
    for namespace in namespaces {
        source += &namespace.format_declaration();
    }
    for table in ["Hooks", "Effects", "Subscriptions"] {
        let bases: Vec<String> = namespaces.iter().map(|namespace| format!("{}.{table}", namespace.name)).collect();
        source += &format!("export interface {table} extends {} {{}}\n", bases.join(", "));
    }
    source
}
