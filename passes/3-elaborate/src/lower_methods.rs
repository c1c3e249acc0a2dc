use nanoshade_ir::prelude::*;
use nanoshade_language_ir::ObjectOf;

/// Gives each method the place of its object.
///
/// ```text
/// lights[i].dim();  settings.scale();    =>    dim(view of lights[i]);  Settings copy = settings;  scale(copy);
/// ```
///
/// A method writes to the object itself, since a copy that was written back would undo what other
/// invocations have written meanwhile. An object that nothing may write is copied, so that the method can.
#[derive(Default, Pass)]
#[pass(on_demand)]
pub struct LowerMethods;

needs!(pub Target: Core { Local, ViewOf });

impl<To: Target> Rule<ObjectOf, To> for LowerMethods {
    fn lower(&mut self, object: ObjectOf, b: &mut Lowering<Self, To>) -> Place {
        let itself =
            if b.type_at(object.base) == object.ty { object.base } else { b.emit(object.view()) };
        if !object.is_read_only {
            return itself;
        }
        let value = b.load(itself);
        b.local_with("this", value).into()
    }
}
