//! The syntax of `GL_EXT_spirv_intrinsics`, and the variables that only SPIR-V has.

use crate::check::foreign::{BUILT_IN, CLASSES, DECORATIONS, with_number};
use crate::internal::*;

const PRIMITIVE_CULLING: u32 = 4478;

impl Checker<'_> {
    /// Takes the extensions and capabilities that it names. Gives its `id` and its `set`.
    fn spirv_names(&mut self, spirv: &ast::Spirv) -> Checked<(Option<u32>, Option<Name>)> {
        let (keyword, mut id, mut set) = (self.text(spirv.keyword.symbol), None, None);
        self.need_for(Feature::Spirv, keyword, spirv.keyword.span)?;
        for (name, value) in spirv
            .named
            .iter()
            .flat_map(|(name, values)| values.iter().map(move |&value| (name, value)))
        {
            match (self.text(name.symbol), keyword) {
                ("extensions", _) => {
                    self.spirv_text(value).map(|name| self.require(Requirement::Extension(name)))?
                }
                ("capabilities", _) => self
                    .natural(value, "a capability")
                    .map(|number| self.require(Requirement::Capability(number)))?,
                ("id", "spirv_instruction" | "spirv_type") => {
                    id = Some(self.natural(value, "an opcode")?)
                }
                ("set", "spirv_instruction") => set = Some(self.spirv_text(value)?),
                (other, _) => return fail!(self, name.span, "`{keyword}` takes no `{other}`"),
            }
        }
        require!(
            self,
            set.is_some() || id <= Some(u16::MAX.into()),
            spirv.keyword.span,
            "an opcode has 16 bits"
        );
        Ok((id, set))
    }

    /// A constant is the id of one if `is_id`, and otherwise stands in the instruction itself.
    fn spirv_operand(
        &mut self,
        operand: &ast::TypeArgument,
        is_id: bool,
    ) -> Checked<ForeignOperand> {
        match operand {
            ast::TypeArgument::Type(written) => {
                let (ty, _) = self.written_type(&written.ty)?;
                Ok(ForeignOperand::Type(self.lower_exposed(ty)))
            }
            &ast::TypeArgument::Value(expr) => self.foreign_constant(expr, is_id),
        }
    }

    pub fn spirv_qualifier(&mut self, spirv: &ast::Spirv, all: &mut Qualifiers) -> Checked {
        let (keyword, span, (id, set)) =
            (self.text(spirv.keyword.symbol), spirv.keyword.span, self.spirv_names(spirv)?);
        let said = match (id, spirv.operands.split_first()) {
            (Some(opcode), None) => Said::Instruction(opcode, set),
            (None, Some((&(_, ast::TypeArgument::Value(number)), rest)))
                if keyword != "spirv_instruction" =>
            {
                let number = self.natural(number, "a number of SPIR-V")?;
                let operands = self.all(rest, |this, (is_id, operand)| {
                    require!(
                        this,
                        matches!(operand, ast::TypeArgument::Value(_)),
                        span,
                        "`{keyword}` takes no types"
                    );
                    this.spirv_operand(operand, *is_id || keyword.ends_with("_id"))
                })?;
                match keyword {
                    "spirv_storage_class" => Said::Class(number),
                    _ if keyword.contains("decorate") => {
                        Said::Decoration(Numbered { number, operands })
                    }
                    _ => Said::Mode(Numbered { number, operands }),
                }
            }
            _ => {
                return fail!(
                    self,
                    span,
                    "`{keyword}` needs {}",
                    if keyword == "spirv_instruction" {
                        "an `id`, and no operands"
                    } else {
                        "a number"
                    }
                );
            }
        };
        self.say(said, all, span, spirv.keyword.symbol);
        Ok(())
    }

    pub fn spirv_type(&mut self, spirv: &ast::Spirv) -> Checked<Type> {
        let (Some(number), _) = self.spirv_names(spirv)? else {
            return fail!(self, spirv.keyword.span, "`spirv_type` needs an `id`");
        };
        let operands = self.all(&spirv.operands, |this, (is_id, operand)| {
            // A constant that has a name stands for its id.
            let is_named = matches!(operand, &ast::TypeArgument::Value(expr) if matches!(this.unit[expr].kind, ExprKind::Name(_)));
            this.spirv_operand(operand, *is_id || is_named)
        })?;
        Ok(Type::Foreign(self.types.foreign.insert_full(Numbered { number, operands }).0 as u32))
    }

    /// `spirv_execution_mode(...);` and `layout(primitive_culling);`
    pub(super) fn requirements(&mut self, qualifiers: &Qualifiers) -> Checked {
        for entry in &qualifiers.0 {
            match self.said(entry.tag) {
                Some(Said::Mode(mode)) => self.require(Requirement::Mode(mode)),
                None => self.require(Requirement::Capability(PRIMITIVE_CULLING)),
                Some(_) => {
                    return fail!(self, entry.span, "`{}` needs a declaration", self.spell(entry));
                }
            }
        }
        Ok(())
    }

    /// The location that a uniform states, or the next one if they are numbered in order.
    pub(super) fn uniform_location(&mut self, declared: &Field) -> Option<u32> {
        let next = self.glsl.next_uniform_location;
        let location = declared.qualifiers.get(Tag::Location).or(self
            .options
            .glsl
            .auto_map_locations
            .then_some(next))?;
        self.glsl.next_uniform_location =
            next.max(location.saturating_add(self.uniform_locations(declared.ty)));
        Some(location)
    }

    /// Unlike an input, a matrix takes one.
    fn uniform_locations(&self, ty: Type) -> u32 {
        match (self.types.array(ty), self.types.fields(ty)) {
            (Some((element, length)), _) => {
                self.uniform_locations(element).saturating_mul(length.count().unwrap_or(1))
            }
            (_, Some(of)) => of
                .fields
                .iter()
                .map(|field| self.uniform_locations(field.ty))
                .fold(0, u32::saturating_add),
            _ => 1,
        }
    }

    /// A uniform in no block, as SPIR-V for OpenGL has it.
    pub(super) fn located_uniform(
        &mut self,
        declared: &Field,
        location: Option<u32>,
    ) -> Checked<Term> {
        let (name, span) = (self.text(declared.name.symbol), declared.name.span);
        let Some(location) = location else {
            return fail!(
                self,
                span,
                "in SPIR-V for OpenGL, the uniform `{name}` needs a `location`"
            );
        };
        self.numbered_variable(
            name,
            declared,
            CLASSES[0].1,
            vec![with_number(DECORATIONS[5].1, Some(location))],
            Storage::Uniform,
        )
    }

    /// An `int` input that the IR does not know.
    pub(super) fn numbered_input(&mut self, name: ast::Name, built_in: u32) -> Checked<Term> {
        let declared = Field { name, ty: I32.into(), qualifiers: Qualifiers::default() };
        self.numbered_variable(
            self.text(name.symbol),
            &declared,
            CLASSES[1].1,
            vec![with_number(BUILT_IN, Some(built_in))],
            Storage::Input,
        )
    }
}
