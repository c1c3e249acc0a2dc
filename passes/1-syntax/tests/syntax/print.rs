//! A tree as one line that shows its shape.

use nanoshade_syntax::ast::*;

pub struct Printer<'a>(pub &'a Unit);

fn join<T>(values: &[T], separator: &str, print: impl Fn(&T) -> String) -> String {
    values.iter().map(print).collect::<Vec<_>>().join(separator)
}

fn maybe<T>(value: Option<T>, print: impl Fn(T) -> String) -> String {
    value.map(print).unwrap_or_default()
}

impl Printer<'_> {
    fn name(&self, name: Name) -> String {
        self.0[name].to_owned()
    }

    fn names(&self, names: &[Name]) -> String {
        join(names, " ", |&name| self.name(name))
    }

    fn path(&self, path: Path) -> String {
        join(&self.0[path.scopes], "", |&scope| self.name(scope) + "::")
            + &self.0[path.name]
            + &self.arguments_at(path.at)
    }

    fn arguments_at(&self, at: Occurrence) -> String {
        maybe(self.0.arguments_at(at), |all| {
            format!("<{}>", join(all, ", ", |one| self.type_argument(one)))
        })
    }

    fn list(&self, list: List<ExprId>) -> String {
        join(&self.0[list], ", ", |&id| self.expr(id))
    }

    fn states(&self, states: List<State>) -> String {
        join(&self.0[states], " ", |state| {
            let index = maybe(state.index, |id| format!("[{}]", self.expr(id)));
            format!("{}{index}={}", self.name(state.name), self.expr(state.value))
        })
    }

    fn expr(&self, id: ExprId) -> String {
        let (unit, e) = (self.0, |id| self.expr(id));
        match unit[id].kind {
            ExprKind::Error => "error".to_owned(),
            ExprKind::Name(path) => self.path(path),
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(int) => int.value.to_string(),
            ExprKind::Float(float) => format!("{:?}", float.value),
            ExprKind::String(text) => format!("'{}'", &unit[text]),
            ExprKind::Unary(op, a) => format!("({op:?} {})", e(a)),
            ExprKind::Binary(op, a, b) => format!("({} {op} {})", e(a), e(b)),
            ExprKind::Assign(op, a, b) => {
                format!("({} {}= {})", e(a), maybe(op, |op| op.to_string()), e(b))
            }
            ExprKind::Ternary(a, b, c) => format!("({} ? {} : {})", e(a), e(b), e(c)),
            ExprKind::Sequence(list) => format!("({})", self.list(list)),
            ExprKind::Member(a, name) => format!("{}.{}", e(a), &unit[name]),
            ExprKind::Index(a, b) => format!("{}[{}]", e(a), e(b)),
            ExprKind::Call(path, list) => format!("{}({})", self.path(path), self.list(list)),
            ExprKind::Method { object, name, at, arguments } => {
                format!(
                    "{}.{}{}({})",
                    e(object),
                    &unit[name],
                    self.arguments_at(at),
                    self.list(arguments)
                )
            }
            ExprKind::Construct(ty, list) => {
                format!("new {}({})", self.ty(&unit[ty]), self.list(list))
            }
            ExprKind::SizeOfType(_) | ExprKind::SizeOfValue(_) => "sizeof".into(),
            ExprKind::Cast(ty, a) => format!("({} as {})", e(a), self.ty(&unit[ty])),
            ExprKind::List(list) => format!("{{{}}}", self.list(list)),
            ExprKind::States(states) => format!("states({})", self.states(states)),
            ExprKind::Compile(profile, call) => format!("compile({}, {})", &unit[profile], e(call)),
        }
    }

    fn arrays(&self, sizes: &[ArraySize]) -> String {
        join(sizes, "", |array| format!("[{}]", maybe(array.size, |id| self.expr(id))))
    }

    fn qualifiers(&self, qualifiers: &[Qualifier]) -> String {
        let id = |id: &LayoutId| {
            self.name(id.name) + &maybe(id.value, |id| format!("={}", self.expr(id)))
        };
        join(qualifiers, "", |qualifier| match &qualifier.kind {
            QualifierKind::Word(word) => format!("{word:?} "),
            QualifierKind::Layout(ids) => format!("Layout({}) ", join(ids, " ", id)),
            QualifierKind::Spirv(spirv) => self.spirv(spirv) + " ",
            QualifierKind::Subroutine(names) => format!("Subroutine({}) ", self.names(names)),
        })
    }

    fn ty(&self, ty: &QualifiedType) -> String {
        self.qualifiers(&ty.qualifiers) + &self.bare_type(&ty.ty)
    }

    fn type_argument(&self, argument: &TypeArgument) -> String {
        match argument {
            TypeArgument::Type(ty) => self.ty(ty),
            TypeArgument::Value(id) => format!("={}", self.expr(*id)),
        }
    }

    fn spirv(&self, spirv: &Spirv) -> String {
        let named = join(&spirv.named, "", |(name, values)| {
            format!("{}[{}] ", self.name(*name), join(values, " ", |id| self.expr(*id)))
        });
        let operands = join(&spirv.operands, ", ", |(is_id, operand)| {
            format!("{}{}", if *is_id { "id " } else { "" }, self.type_argument(operand))
        });
        format!("{}({named}{operands})", self.name(spirv.keyword))
    }

    fn bare_type(&self, ty: &Type) -> String {
        let argument = |argument: &TypeArgument| self.type_argument(argument);
        let base = match &ty.kind {
            TypeKind::Named(path, arguments) if arguments.is_empty() => self.path(*path),
            TypeKind::Named(path, arguments) => {
                format!("{}<{}>", self.path(*path), join(arguments, ", ", argument))
            }
            TypeKind::Spirv(spirv) => self.spirv(spirv),
            TypeKind::Enum(x) => format!(
                "enum{} {}{} {{{}}}",
                if x.is_scoped { " class" } else { "" },
                maybe(x.name, |name| self.name(name)),
                maybe(x.base.as_ref(), |base| format!(":{}", self.bare_type(base))),
                join(&x.enumerators, " ", |&(name, value)| self.name(name)
                    + &maybe(value, |id| format!("={}", self.expr(id))))
            ),
            TypeKind::StructName(name) => format!("struct {}", self.name(*name)),
            TypeKind::Struct(body) => {
                let bases = join(&body.bases, "", |base| format!(":{}", self.bare_type(base)));
                format!(
                    "struct {}{bases} {{{}}}",
                    maybe(body.name, |name| self.name(name)),
                    self.items(&body.members)
                )
            }
        };
        base + &self.arrays(&ty.arrays)
    }

    fn attributes(&self, attributes: &[Attribute]) -> String {
        join(attributes, "", |x| format!("@{}({}) ", self.path(x.path), self.list(x.arguments)))
    }

    fn bindings(&self, bindings: &[Binding]) -> String {
        join(bindings, "", |binding| match *binding {
            Binding::Bits(width) => format!(":bits({})", self.expr(width)),
            Binding::Semantic(name) => format!(":{}", self.name(name)),
            Binding::PackOffset { register, component, .. } => {
                format!(":pack({register} {component})")
            }
            Binding::Register(register) => format!(
                ":register({}|{}|{}|{})",
                maybe(register.profile, |name| self.name(name)),
                maybe(register.slot, |(class, number)| format!("{class}{number}")),
                maybe(register.offset, |id| self.expr(id)),
                maybe(register.space, |space| space.to_string())
            ),
        })
    }

    fn variables(&self, variables: &Variables) -> String {
        let declarators = join(&variables.declarators, ",", |x| {
            let notes = join(&x.annotations, "", |item| format!("<{}>", self.item(item)));
            let value = maybe(x.states.or(x.initializer), |id| format!(" = {}", self.expr(id)));
            format!(
                " {}{}{}{notes}{value}",
                self.name(x.name),
                self.arrays(&x.arrays),
                self.bindings(&x.bindings)
            )
        });
        format!(
            "{}let {}{declarators};",
            self.attributes(&variables.attributes),
            self.ty(&variables.ty)
        )
    }

    fn function(&self, function: &Function) -> String {
        let parameters = join(&function.parameters, ", ", |x| {
            let name = maybe(x.name, |name| format!(" {}", self.name(name)));
            let default = maybe(x.default, |id| format!(" = {}", self.expr(id)));
            format!(
                "{}{name}{}{}{default}",
                self.ty(&x.ty),
                self.arrays(&x.arrays),
                self.bindings(&x.bindings)
            )
        });
        format!(
            "{}fn {} {}({parameters}){}{}",
            self.attributes(&function.attributes),
            self.ty(&function.result),
            self.path(Path {
                scopes: function.scopes,
                name: function.name.symbol,
                at: Default::default()
            }),
            self.bindings(&function.bindings),
            function
                .body
                .as_ref()
                .map_or(";".to_owned(), |body| format!(" {{{}}}", self.stmts(body)))
        )
    }

    pub fn items(&self, items: &[Item]) -> String {
        join(items, " ", |item| self.item(item))
    }

    fn item(&self, item: &Item) -> String {
        match item {
            Item::Variables(variables) => self.variables(variables),
            Item::Function(function) => self.function(function),
            Item::Block(x) => format!(
                "block {}{} {{{}}} {}{};",
                self.qualifiers(&x.qualifiers),
                self.name(x.name),
                self.items(&x.members),
                maybe(x.instance, |name| self.name(name)),
                self.arrays(&x.arrays)
            ),
            Item::Template(x) => {
                let parameters = join(&x.parameters, ", ", |one| {
                    let ty = one.ty.as_ref().map_or("type".to_owned(), |ty| self.ty(ty));
                    let default = maybe(one.default.as_ref(), |default| {
                        format!(" or {}", self.type_argument(default))
                    });
                    format!("{ty} {}{default}", maybe(one.name, |name| self.name(name)))
                });
                format!(
                    "template({parameters}){} {}",
                    self.arguments_at(x.name.at),
                    self.item(&x.item)
                )
            }
            Item::Using(path, is_namespace, _) => {
                format!("using {}{};", self.path(*path), if *is_namespace { "::*" } else { "" })
            }
            Item::Assertion(arguments, _) => format!("assert({});", self.list(*arguments)),
            Item::Precision(ty) => format!("precision {};", self.ty(ty)),
            Item::Qualify(qualifiers, names) => {
                format!("qualify {}{};", self.qualifiers(qualifiers), self.names(names))
            }
            Item::Typedef(variables) => format!("typedef {}", self.variables(variables)),
            Item::Buffer(x) => {
                let keyword = if x.texture { "tbuffer" } else { "cbuffer" };
                format!(
                    "{keyword} {}{} {{{}}}",
                    self.name(x.name),
                    self.bindings(&x.bindings),
                    self.items(&x.members)
                )
            }
            Item::Namespace(name, items) => {
                format!("namespace {} {{{}}}", self.name(*name), self.items(items))
            }
            Item::Technique(x) => {
                format!(
                    "technique{} {}",
                    x.version,
                    join(&x.passes, " ", |pass| format!("pass({})", self.states(pass.states)))
                )
            }
            Item::Directive(Directive::Pragma { name, tokens }) => {
                format!("#{}[{}]", self.name(*name), self.names(tokens))
            }
            Item::Directive(Directive::Extension { name, behavior }) => {
                format!("#{behavior:?}[{}]", self.name(*name))
            }
            Item::Broken(_, names) => format!("broken[{}]", self.names(names)),
        }
    }

    pub fn stmts(&self, stmts: &[Stmt]) -> String {
        join(stmts, " ", |stmt| self.stmt(stmt))
    }

    fn stmt(&self, stmt: &Stmt) -> String {
        let (e, s) = (|id: &ExprId| self.expr(*id), |stmt| self.stmt(stmt));
        let test = |condition: &Condition| match condition {
            Condition::Expr(id) => e(id),
            Condition::Variable(variables) => self.variables(variables),
        };
        let text = match &stmt.kind {
            StmtKind::Empty => ";".to_owned(),
            StmtKind::Expr(id) => e(id) + ";",
            StmtKind::Item(item) => self.item(item),
            StmtKind::Block(body) => format!("{{{}}}", self.stmts(body)),
            StmtKind::If { condition, then, otherwise } => {
                format!("if[{} | {} | {}]", e(condition), s(then), maybe(otherwise.as_deref(), s))
            }
            StmtKind::While { condition, body } => {
                format!("while[{} | {}]", test(condition), s(body))
            }
            StmtKind::DoWhile { body, condition } => format!("do[{} | {}]", s(body), e(condition)),
            StmtKind::For { init, condition, step, body } => {
                format!(
                    "for[{} | {} | {} | {}]",
                    s(init),
                    maybe(condition.as_ref(), test),
                    maybe(step.as_ref(), e),
                    s(body)
                )
            }
            StmtKind::Switch { selector, body } => {
                format!("switch[{} | {}]", e(selector), self.stmts(body))
            }
            StmtKind::Case(id) => format!("case {}:", e(id)),
            StmtKind::Return(value) => format!("return {};", maybe(value.as_ref(), e)),
            other => format!("{other:?}"),
        };
        self.attributes(&stmt.attributes) + &text
    }
}
