//! The walk over a unit.

use super::scopes::{Open, Resolver};
use super::*;
use ast::{ExprKind, Item, QualifierKind, Stmt, StmtKind, TypeKind, Word};

/// What each name of `unit` stands for.
pub fn resolve(unit: &ast::Unit, rules: ScopeRules) -> Names<'_> {
    let mut resolver = Resolver::new(unit, rules);
    unit.items.iter().for_each(|item| resolver.item(item));
    resolver.names
}

impl<'u> Resolver<'u> {
    pub(super) fn item(&mut self, item: &'u Item) {
        match item {
            Item::Variables(variables) => self
                .variables(variables, |this, declarator, _| this.variable(variables, declarator)),
            Item::Typedef(names) => self.variables(names, |this, declarator, space| {
                this.declare(
                    declarator.name,
                    Syntax::Typedef,
                    space.filter(|_| declarator.arrays.is_empty()),
                );
            }),
            Item::Template(template) => {
                self.declare_template(template);
                self.template(template, None);
            }
            &Item::Using(path, is_namespace, _) => self.using(path, is_namespace),
            &Item::Assertion(arguments, _) => self.expressions(&self.names.unit[arguments]),
            Item::Function(function) if function.scopes.is_empty() => {
                self.signature(function);
                self.body(function, None);
            }
            Item::Function(function) => self.function_elsewhere(function),
            Item::Block(block) => self.block(block),
            Item::Precision(ty) => drop(self.qualified_type(ty)),
            Item::Qualify(qualifiers, names) => {
                self.qualifiers(qualifiers);
                match self.names.unit.has_layout(qualifiers, "buffer_reference") {
                    true => {
                        names.iter().for_each(|&name| _ = self.declare(name, Syntax::Typedef, None))
                    }
                    false => names.iter().for_each(|&name| _ = self.refer(name)),
                }
            }
            Item::Buffer(buffer) => {
                self.attributes(&buffer.attributes);
                self.bindings(&buffer.bindings);
                buffer.members.iter().for_each(|member| self.buffer_member(member));
                self.awaited.clear();
            }
            Item::Namespace(name, items) => {
                let open = self
                    .look_up_here(name.symbol)
                    .filter(|&id| matches!(self.names[id].syntax, Syntax::Namespace));
                let space =
                    open.and_then(|id| self.names[id].space).unwrap_or_else(|| self.new_space(&[]));
                if open.is_none() {
                    self.declare(*name, Syntax::Namespace, Some(space));
                }
                self.inside(&[Open::Members(space)], |this| {
                    items.iter().for_each(|item| this.item(item))
                });
            }
            Item::Broken(_, names) => {
                for &name in names {
                    if self.look_up(name).is_none() {
                        self.declare(name, Syntax::Broken, None);
                    }
                }
            }
            Item::Technique(technique) => self.technique(technique),
            Item::Directive(_) => {}
        }
    }

    /// Resolves a declaration's parts, and lets `declare` put each name in scope after its initialiser.
    pub(super) fn variables(
        &mut self,
        variables: &'u ast::Variables,
        mut declare: impl FnMut(&mut Self, &'u ast::Declarator, Option<SpaceId>),
    ) {
        self.attributes(&variables.attributes);
        let space = self.qualified_type(&variables.ty);
        for declarator in &variables.declarators {
            let owners = self.spaces(declarator.scopes, declarator.name.at).unwrap_or_default();
            self.inside(&owners.into_iter().map(Open::Members).collect::<Vec<_>>(), |this| {
                this.sizes(&declarator.arrays);
                this.bindings(&declarator.bindings);
                this.annotations(&declarator.annotations);
                declarator
                    .states
                    .into_iter()
                    .chain(declarator.initializer)
                    .for_each(|expr| this.expression(expr));
                declare(this, declarator, space);
            });
        }
    }

    fn buffer_member(&mut self, member: &'u Item) {
        self.has_awaited = false;
        self.item(member);
        let Item::Variables(variables) = member else { return };
        let is_static = variables.ty.has(Word::Static);
        if is_static && self.has_awaited {
            self.names.late.insert(std::ptr::from_ref(member));
        }
        if !is_static || self.has_awaited {
            self.awaited.extend(
                variables.declarators.iter().filter_map(|of| self.names.meaning(of.name.at)),
            );
        }
    }

    fn technique(&mut self, technique: &'u ast::Technique) {
        let unit = self.names.unit;
        self.annotations(&technique.annotations);
        for pass in &technique.passes {
            self.annotations(&pass.annotations);
            unit[pass.states].iter().for_each(|state| self.expression(state.value));
        }
    }

    /// An annotation may use names, and declares none.
    fn annotations(&mut self, annotations: &'u [Item]) {
        for annotation in annotations {
            if let Item::Variables(variables) = annotation {
                self.variables(variables, |_, _, _| {});
            }
        }
    }

    fn variable(&mut self, variables: &'u ast::Variables, declarator: &'u ast::Declarator) {
        let name = declarator.name;
        if declarator.scopes.is_empty() {
            self.declare(name, Syntax::Variable(variables, declarator), None);
        } else if self.names.error(name.at).is_none() {
            let member =
                self.look_up_here(name.symbol).or_else(|| self.fail(name.at, PathError::NoMember));
            self.mean(name.at, member);
        }
    }

    fn block(&mut self, block: &'u ast::Block) {
        self.qualifiers(&block.qualifiers);
        // The name of a buffer reference is a type, which its own members may have.
        let is_reference = self.names.unit.has_layout(&block.qualifiers, "buffer_reference");
        if is_reference {
            self.declare(block.name, Syntax::Typedef, None);
        } else {
            self.refer(block.name);
        }
        let mut members = Vec::new();
        for member in &block.members {
            match member {
                Item::Variables(variables) => {
                    self.variables(variables, |_, declarator, _| {
                        members.push((variables, declarator))
                    });
                }
                Item::Broken(..) if block.instance.is_none() => self.item(member),
                _ => {}
            }
        }
        self.sizes(&block.arrays);
        for (variables, declarator) in members {
            let syntax = Syntax::BlockMember(block, variables, declarator);
            if block.instance.is_some() || is_reference {
                self.add(declarator.name, syntax)
            } else {
                self.declare(declarator.name, syntax, None)
            };
        }
        block.instance.map(|name| self.declare(name, Syntax::BlockInstance(block), None));
    }

    /// Resolves a type, and gives the names inside it if it is a struct.
    pub(super) fn qualified_type(&mut self, written: &'u ast::QualifiedType) -> Option<SpaceId> {
        self.qualifiers(&written.qualifiers);
        self.ty(&written.ty)
    }

    fn ty(&mut self, written: &'u ast::Type) -> Option<SpaceId> {
        let space = match &written.kind {
            TypeKind::Named(path, arguments) => {
                arguments.iter().for_each(|argument| self.type_argument(argument));
                self.refer_to_path(*path).and_then(|id| self.names[id].space)
            }
            TypeKind::Spirv(spirv) => {
                self.spirv(spirv);
                None
            }
            TypeKind::StructName(name) => {
                let mut all = std::iter::successors(self.refer(*name), |&id| self.names[id].hidden);
                let found = all.find(|&id| !matches!(self.names[id].syntax, Syntax::Variable(..)));
                self.mean(name.at, found);
                found.and_then(|id| self.names[id].space)
            }
            TypeKind::Struct(definition) => {
                let space = self.structure(definition);
                definition
                    .name
                    .map(|name| self.declare(name, Syntax::Struct(written), Some(space)));
                if !self.names.is_nested(definition) {
                    self.methods(definition, space);
                }
                Some(space)
            }
            TypeKind::Enum(definition) => Some(self.enumeration(definition)),
        };
        self.sizes(&written.arrays);
        space
    }

    /// Resolves all of a struct but its name and its methods.
    pub(super) fn structure(&mut self, definition: &'u ast::Struct) -> SpaceId {
        let bases: Vec<_> = definition.bases.iter().filter_map(|base| self.ty(base)).collect();
        let space = self.new_space(&bases);
        self.names.structs.insert(std::ptr::from_ref(definition), (space, definition));
        let own = [Open::Members(space)];
        let scopes = if self.rules.structs_are_scopes { &own[..] } else { &[] };
        if self.rules.structs_are_scopes {
            self.names.nested.extend(nested(definition).map(|(name, _)| name.at));
        }
        self.inside(scopes, |this| {
            definition.members.iter().for_each(|member| this.member(member, space))
        });
        space
    }

    fn member(&mut self, member: &'u Item, owner: SpaceId) {
        match member {
            Item::Variables(fields) if !fields.ty.has(Word::Static) => {
                self.variables(fields, |this, field, _| {
                    _ = this.names.spaces[owner.0].fields.insert(field.name.symbol)
                });
            }
            _ if member.function().is_some() => {}
            Item::Variables(_) | Item::Typedef(_) | Item::Template(_) | Item::Assertion(..) => {
                self.item(member)
            }
            _ => {}
        }
    }

    /// A method can name the struct that it is in, the structs around that, and any other method of those.
    pub(super) fn methods(&mut self, definition: &'u ast::Struct, space: SpaceId) {
        self.each_method(definition, space, &|this, method, _| match method {
            Item::Function(method) => this.signature(method),
            Item::Template(template) => this.declare_template(template),
            _ => {}
        });
        self.each_method(definition, space, &|this, method, space| match method {
            Item::Function(method) => this.body(method, Some(space)),
            Item::Template(template) => this.template(template, Some(space)),
            _ => {}
        });
    }

    fn each_method(
        &mut self,
        definition: &'u ast::Struct,
        space: SpaceId,
        walk: &dyn Fn(&mut Self, &'u Item, SpaceId),
    ) {
        self.inside(&[Open::Members(space)], |this| {
            for (_, inner) in nested(definition) {
                if let Some((space, _)) =
                    this.names.space_of(inner).filter(|_| this.names.is_nested(inner))
                {
                    this.each_method(inner, space, walk);
                }
            }
            let methods = definition.members.iter().filter(|member| member.function().is_some());
            methods.for_each(|method| walk(this, method, space));
        });
    }

    fn enumeration(&mut self, definition: &'u ast::Enum) -> SpaceId {
        definition.base.iter().for_each(|base| _ = self.ty(base));
        let space = self.new_space(&[]);
        self.names.enums.insert(std::ptr::from_ref(definition), space);
        definition.name.map(|name| self.declare(name, Syntax::Typedef, Some(space)));
        let own = [Open::Members(space)];
        self.inside(if definition.is_scoped { &own } else { &[] }, |this| {
            for &(name, value) in &definition.enumerators {
                value.into_iter().for_each(|value| this.expression(value));
                let id = this.declare(name, Syntax::Enumerator, None);
                this.names.spaces[space.0].names.insert(name.symbol, id);
            }
        });
        space
    }

    /// `float S::f() { ... }`
    fn function_elsewhere(&mut self, function: &'u ast::Function) {
        let Some(spaces) = self.spaces(function.scopes, function.name.at) else { return };
        self.inside(&spaces.iter().copied().map(Open::Members).collect::<Vec<_>>(), |this| {
            this.signature(function);
            this.body(function, spaces.last().copied());
        });
    }

    fn signature(&mut self, function: &'u ast::Function) {
        self.parameters_and_result(function);
        self.declare_function(function.name);
    }

    pub(super) fn parameters_and_result(&mut self, function: &'u ast::Function) {
        self.attributes(&function.attributes);
        self.qualified_type(&function.result);
        self.bindings(&function.bindings);
        for (position, parameter) in function.parameters.iter().enumerate() {
            self.attributes(&parameter.attributes);
            self.qualified_type(&parameter.ty);
            self.sizes(&parameter.arrays);
            self.bindings(&parameter.bindings);
            parameter.default.into_iter().for_each(|default| self.expression(default));
            if parameter.ty.has(Word::Out) || parameter.ty.has(Word::InOut) {
                *self.outputs.entry(function.name.symbol).or_default() |= position_bit(position);
            }
        }
    }

    pub(super) fn declare_function(&mut self, name: ast::Name) {
        let others = if self.rules.functions_hide_overloads {
            self.look_up_here(name.symbol)
        } else {
            self.look_up(name)
        };
        match others.filter(|&id| matches!(self.names[id].syntax, Syntax::Functions)) {
            None => drop(self.declare(name, Syntax::Functions, None)),
            overloads => self.mean(name.at, overloads),
        }
    }

    pub(super) fn body(&mut self, function: &'u ast::Function, owner: Option<SpaceId>) {
        let Some(body) = &function.body else { return };
        let was_in_function = std::mem::replace(&mut self.is_in_function, true);
        let object = owner.filter(|_| !function.result.has(Word::Static)).map(Open::Object);
        self.inside(object.as_slice(), |this| {
            this.scoped(|this| {
                function
                    .parameters
                    .iter()
                    .filter_map(|parameter| parameter.name)
                    .for_each(|name| _ = this.declare(name, Syntax::Parameter, None));
                body.iter().for_each(|statement| this.statement(statement));
            })
        });
        self.is_in_function = was_in_function;
    }

    /// A statement, with no scope of its own even if it is in braces.
    fn unscoped(&mut self, statement: &'u Stmt) {
        match &statement.kind {
            StmtKind::Block(statements) => {
                statements.iter().for_each(|inner| self.statement(inner))
            }
            _ => self.statement(statement),
        }
    }

    fn branch(&mut self, statement: &'u Stmt) {
        self.scoped(|this| this.unscoped(statement));
    }

    fn statement(&mut self, statement: &'u Stmt) {
        self.attributes(&statement.attributes);
        match &statement.kind {
            StmtKind::Expr(expr) | StmtKind::Case(expr) | StmtKind::Return(Some(expr)) => {
                self.expression(*expr)
            }
            StmtKind::Item(item) => self.item(item),
            StmtKind::Block(_) => self.branch(statement),
            StmtKind::If { condition, then, otherwise } => {
                self.expression(*condition);
                [then].into_iter().chain(otherwise).for_each(|side| self.branch(side));
            }
            StmtKind::While { condition, body } => {
                self.scoped(|this| this.rounds(Some(condition), None, body))
            }
            StmtKind::DoWhile { body, condition } => {
                self.branch(body);
                self.expression(*condition);
            }
            StmtKind::For { init, condition, step, body } if self.rules.loop_variables_leak => {
                self.is_leaking = true;
                self.unscoped(init);
                self.is_leaking = false;
                self.scoped(|this| this.rounds(condition.as_ref(), *step, body));
            }
            StmtKind::For { init, condition, step, body } => self.scoped(|this| {
                this.unscoped(init);
                this.rounds(condition.as_ref(), *step, body);
            }),
            StmtKind::Switch { selector, body } => self.scoped(|this| {
                this.expression(*selector);
                body.iter().for_each(|inner| this.statement(inner));
            }),
            StmtKind::Empty
            | StmtKind::Default
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Discard
            | StmtKind::Return(None) => {}
        }
    }

    fn rounds(
        &mut self,
        condition: Option<&'u ast::Condition>,
        step: Option<ExprId>,
        body: &'u Stmt,
    ) {
        match condition {
            Some(ast::Condition::Expr(expr)) => self.expression(*expr),
            Some(ast::Condition::Variable(variables)) => {
                self.variables(variables, |this, declarator, _| {
                    this.variable(variables, declarator)
                });
            }
            None => {}
        }
        step.into_iter().for_each(|step| self.expression(step));
        if self.rules.loop_bodies_are_scopes { self.branch(body) } else { self.unscoped(body) }
    }

    fn expression(&mut self, mut id: ExprId) {
        let unit = self.names.unit;
        // The left operands nest without limit. They declare nothing, so their order does not matter.
        while let ExprKind::Binary(_, left, right) = unit[id].kind {
            self.expression(right);
            id = left;
        }
        match unit[id].kind {
            ExprKind::Name(path) => drop(self.refer_to_path(path)),
            ExprKind::Unary(_, operand)
            | ExprKind::Member(operand, _)
            | ExprKind::Compile(_, operand)
            | ExprKind::SizeOfValue(operand) => self.expression(operand),
            ExprKind::Assign(_, target, source) => {
                self.expressions(&[target, source]);
                self.note_assignment(target);
            }
            ExprKind::Ternary(condition, then, otherwise) => {
                self.expressions(&[condition, then, otherwise])
            }
            ExprKind::Sequence(list) | ExprKind::List(list) => self.expressions(&unit[list]),
            ExprKind::Index(base, index) => {
                self.expressions(&[base, index]);
                self.names.indices.push((base, index));
            }
            ExprKind::Call(path, arguments) => {
                self.refer_to_path(path);
                self.arguments(path.name, &unit[arguments]);
            }
            ExprKind::Method { object, name, at, arguments } => {
                self.expression(object);
                self.arguments_at(at);
                self.arguments(name, &unit[arguments]);
            }
            ExprKind::Construct(ty, arguments) => {
                self.qualified_type(&unit[ty]);
                self.expressions(&unit[arguments]);
            }
            ExprKind::Cast(ty, operand) => {
                self.qualified_type(&unit[ty]);
                self.expression(operand);
            }
            ExprKind::SizeOfType(ty) => drop(self.qualified_type(&unit[ty])),
            ExprKind::States(states) => {
                unit[states].iter().for_each(|state| self.expression(state.value))
            }
            ExprKind::Binary(..)
            | ExprKind::Error
            | ExprKind::Bool(_)
            | ExprKind::Int(_)
            | ExprKind::Float(_)
            | ExprKind::String(_) => {}
        }
    }

    fn expressions(&mut self, all: &[ExprId]) {
        all.iter().for_each(|&expr| self.expression(expr));
    }

    fn arguments(&mut self, function: Symbol, arguments: &[ExprId]) {
        self.expressions(arguments);
        let outputs = self.outputs.get(&function).copied().unwrap_or(0);
        for (_, &argument) in arguments
            .iter()
            .enumerate()
            .filter(|&(position, _)| outputs & position_bit(position) != 0)
        {
            self.note_assignment(argument);
        }
    }

    fn note_assignment(&mut self, target: ExprId) {
        match self.names.unit[target].kind {
            ExprKind::Name(path) if let Some(id) = self.names.meaning(path.at) => {
                self.names.declarations[id.index()].is_reassigned = true
            }
            ExprKind::Cast(_, operand) => self.note_assignment(operand),
            _ => {}
        }
    }

    fn sizes(&mut self, sizes: &[ast::ArraySize]) {
        sizes.iter().filter_map(|size| size.size).for_each(|size| self.expression(size));
    }

    pub(super) fn attributes(&mut self, attributes: &[ast::Attribute]) {
        attributes
            .iter()
            .for_each(|attribute| self.expressions(&self.names.unit[attribute.arguments]));
    }

    fn bindings(&mut self, bindings: &[ast::Binding]) {
        for binding in bindings {
            if let ast::Binding::Register(ast::Register { offset: Some(offset), .. })
            | ast::Binding::Bits(offset) = *binding
            {
                self.expression(offset);
            }
        }
    }

    pub(super) fn type_argument(&mut self, argument: &'u ast::TypeArgument) {
        match argument {
            ast::TypeArgument::Type(ty) => drop(self.qualified_type(ty)),
            ast::TypeArgument::Value(value) => self.expression(*value),
        }
    }

    fn spirv(&mut self, spirv: &'u ast::Spirv) {
        spirv.named.iter().flat_map(|(_, values)| values).for_each(|&value| self.expression(value));
        spirv.operands.iter().for_each(|(_, operand)| self.type_argument(operand));
    }

    fn qualifiers(&mut self, qualifiers: &'u [ast::Qualifier]) {
        for qualifier in qualifiers {
            match &qualifier.kind {
                QualifierKind::Layout(ids) => {
                    ids.iter().filter_map(|id| id.value).for_each(|value| self.expression(value))
                }
                QualifierKind::Spirv(spirv) => self.spirv(spirv),
                QualifierKind::Word(_) | QualifierKind::Subroutine(_) => {}
            }
        }
    }
}

/// All the positions from the last bit on share that.
fn position_bit(position: usize) -> u64 {
    1 << position.min(63)
}
