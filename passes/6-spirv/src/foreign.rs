//! SPIR-V that the source spells out by number. It is written as it is given.

use crate::internal::*;
use crate::writer::string;

declaration!(ForeignType, Id, |e, ForeignType { instruction }| {
    let (number, operands) = (instruction.number, e.foreign_operands(instruction)?);
    // SPIR-V allows most types only once, so one that the module has anyway is shared.
    Ok(match Code::from_u32(number) {
        Some(known) => e.out.ty(known, &operands),
        None => e.out.intern(Code::Nop, number, &operands, |out, id| {
            out.globals.push_numbered(number, &[id], &operands)
        }),
    })
});

variable!(ForeignVariable, |e, var, form| {
    let class = StorageClass::from_u32(form.class)
        .ok_or_else(|| e.error(format!("there is no storage class {}", form.class)))?;
    e.require_storage(class, form.ty);
    let root = e.ty(form.ty).map(|ty| e.variable(var, class, ty))?;
    for decoration in &form.decorations {
        let has_text =
            decoration.operands.iter().any(|operand| matches!(operand, ForeignOperand::Text(_)));
        let code = match () {
            _ if has_ids(decoration) => Code::DecorateId,
            _ if has_text => Code::DecorateString,
            _ => Code::Decorate,
        };
        let operands = e.foreign_operands(decoration)?;
        e.out.annotate(code, &[root.id, decoration.number], &operands);
    }
    Ok(Root {
        is_writable: !matches!(class, StorageClass::Input | StorageClass::UniformConstant),
        ..root
    })
});

instruction!(Intrinsic, |e, Intrinsic { opcode, arguments, set, result }| {
    let mut operands = Ids::new();
    for &argument in arguments {
        match argument {
            Argument::Value(value) => operands.push(e.id(value)?),
            Argument::Reference(place) => {
                operands.push(e.chain(place).and_then(|chain| e.pointer(&chain, None))?.0)
            }
            Argument::Literal(literal) => operands.extend(crate::constants::words(literal)),
        }
    }
    let ty = result.map(|ty| e.ty(ty)).transpose()?;
    let id = match (set, ty) {
        (Some(set), _) => {
            let ty = ty.unwrap_or_else(|| e.out.ty(Code::TypeVoid, &[]));
            e.out.in_set(set, *opcode, ty, &operands)
        }
        (None, _) => {
            let head = ty.map(|ty| [ty, e.out.id()]);
            e.out.code.push_numbered(*opcode, head.as_ref().map_or(&[], |head| head), &operands);
            head.map_or(0, |head| head[1])
        }
    };
    Ok(Vec::from_iter(ty.and(Some(id))))
});

fn has_ids(of: &Numbered) -> bool {
    of.operands.iter().any(|operand| matches!(operand, ForeignOperand::Constant(_)))
}

impl Emitter<'_> {
    fn foreign_operands(&mut self, of: &Numbered) -> Result<Ids> {
        let mut words = Ids::new();
        for operand in &of.operands {
            match operand {
                ForeignOperand::Literal(literal) => words.extend(crate::constants::words(*literal)),
                ForeignOperand::Constant(spec) => words.push(self.spec(spec)?),
                ForeignOperand::Text(text) => words.extend(string(text)),
                ForeignOperand::Type(ty) => words.push(self.ty(*ty)?),
            }
        }
        Ok(words)
    }

    /// Writes what the source asks to have in the module of an entry point.
    pub(crate) fn requirements(&mut self, function: Id) -> Result<()> {
        for requirement in &self.header.requirements {
            match requirement {
                Requirement::Extension(name) => self.out.extend(name),
                Requirement::Capability(number) => self.out.require_number(*number),
                Requirement::Mode(mode) => {
                    let code =
                        if has_ids(mode) { Code::ExecutionModeId } else { Code::ExecutionMode };
                    let operands = self.foreign_operands(mode)?;
                    self.out.modes.push(code, &[function, mode.number], &operands);
                }
            }
        }
        Ok(())
    }
}
