//! A C function's prototype, after the types and the globals that it needs.

use super::declarations::{Declared, Parsed, Reader};
use super::library::MOST_OF_A_KIND;
use crate::values::Form;
use crate::{Layout, Number, Slot};

/// Every number of every input is drawn, and kept in the scenario, for each call.
const MOST_BYTES: u64 = 1 << 20;

pub(super) struct Prototype {
    pub name: String,
    /// The parameters, and then the globals.
    pub inputs: Vec<Input>,
    pub result: Option<Layout>,
}

pub(super) struct Input {
    pub name: String,
    pub layout: Layout,
    pub way: Way,
}

/// How the port gets an input.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Way {
    Integer(Slot),
    Float(Slot),
    Pointer,
    Global,
}

impl Prototype {
    pub fn parse(text: &str) -> Parsed<Self> {
        let (mut reader, mut globals) = (Reader::new(text), Vec::new());
        let (name, result) = loop {
            let is_typedef = reader.takes("typedef");
            reader.takes("extern");
            if reader.takes("void") {
                let name = reader.name().ok_or_else(|| reader.expected("a name"))?;
                break (name.to_owned(), None);
            }
            let base = reader.base()?;
            let mut declared = vec![reader.value(&base)?];
            if !is_typedef && !declared[0].name.is_empty() && reader.sees(&["("]) {
                let Declared { name, layout, .. } = declared.remove(0);
                by_value("result", &layout)?;
                break (name, Some(layout));
            }
            while reader.takes(",") {
                declared.push(reader.value(&base)?);
            }
            reader.expect(";")?;
            for Declared { name, layout, .. } in declared {
                if is_typedef {
                    reader.types.insert(name, layout);
                } else if !name.is_empty() {
                    let way = Way::Global;
                    globals.push(Input { name, layout, way });
                }
            }
        };

        let mut inputs = parameters(&mut reader)?;
        reader.takes(";");
        if !reader.is_done() {
            return Err(reader.expected("nothing after the prototype"));
        }
        inputs.extend(globals);
        let sizes = inputs.iter().map(|it| u64::from(it.layout.size()));
        if sizes.sum::<u64>() > MOST_BYTES {
            return Err(format!("its inputs have more than {MOST_BYTES} bytes"));
        }
        for (at, input) in inputs.iter().enumerate() {
            if input.name == "result" || inputs[..at].iter().any(|it| it.name == input.name) {
                return Err(format!("the name `{}` is taken", input.name));
            }
        }
        Ok(Self {
            name,
            inputs,
            result,
        })
    }
}

fn parameters(reader: &mut Reader) -> Parsed<Vec<Input>> {
    let mut inputs = Vec::new();
    reader.expect("(")?;
    if reader.sees(&["void", ")"]) {
        reader.takes("void");
    }
    while !reader.takes(")") {
        if !inputs.is_empty() {
            reader.expect(",")?;
        }
        if reader.sees(&["void"]) {
            return Err("write what a `void *` points to, as in `u8 data[16]`".into());
        }
        let base = reader.base()?;
        let declared = reader.declared(&base)?;
        let name = match declared.name.is_empty() {
            true => format!("arg{}", inputs.len()),
            false => declared.name,
        };
        let layout = declared.layout;
        let way = match declared.is_pointer || matches!(layout.form, Form::Array(..)) {
            true => Way::Pointer,
            false => by_value(&name, &layout)?,
        };
        inputs.push(Input { name, layout, way });
    }
    let floats = inputs.iter().filter(|it| matches!(it.way, Way::Float(_)));
    let floats = floats.count();
    if floats.max(inputs.len() - floats) > MOST_OF_A_KIND {
        return Err(format!(
            "there is room for {MOST_OF_A_KIND} floats and {MOST_OF_A_KIND} other parameters"
        ));
    }
    Ok(inputs)
}

pub(super) fn by_value(name: &str, layout: &Layout) -> Parsed<Way> {
    match layout.form {
        Form::Number(Number::Float) => Ok(Way::Float(layout.slots()[0])),
        Form::Number(_) => Ok(Way::Integer(layout.slots()[0])),
        _ => Err(format!(
            "`{name}` is a struct by value; wrap the port in a function that takes a pointer"
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn declarations_may_be_pasted_from_a_header() {
        let text = "typedef float VECTOR[4]; // x, y, z, w\r
            struct Enemy { s16 hp, _pad; unsigned alive : 1; union { f32 f; u8 b[4]; }; VECTOR at; };
            typedef struct { struct Enemy all[2]; } Team; /* the player's */
            extern unsigned seed, table[3];
            extern \"C\" unsigned long long mix(unsigned, short int n, const Team*team, VECTOR v,
                float m [4][3], ps2::Float &out, enum Mode mode, std::int8_t tiny, double d) noexcept;";
        let prototype = Prototype::parse(text).unwrap();
        assert_eq!(prototype.name, "mix");
        assert_eq!(prototype.result, Layout::number(Number::Unsigned, 8).ok());
        let inputs = prototype.inputs.iter().map(|it| {
            let way = match it.way {
                Way::Integer(slot) | Way::Float(slot) => format!("{:?}", slot.number),
                way => format!("{way:?}"),
            };
            format!("{} {} {way}", it.name, it.layout.size())
        });
        let expected = "arg0 4 Unsigned, n 2 Signed, team 56 Pointer, v 16 Pointer, m 48 Pointer, \
            out 4 Pointer, mode 4 Signed, tiny 1 Signed, d 8 Float, seed 4 Global, table 12 Global";
        assert_eq!(inputs.collect::<Vec<_>>().join(", "), expected);
        assert!(Prototype::parse("void f(void)").unwrap().inputs.is_empty());
    }

    #[test]
    fn what_cannot_be_called_is_refused_with_the_cause() {
        for (text, cause) in [
            ("", "expected a type at the end"),
            ("sinf(float x)", "`sinf` is not a known type"),
            ("float f(float x) { return x; }", "nothing after"),
            ("float f(float x,)", "expected a type, and found `)`"),
            ("float f(float x", "expected `,` at the end"),
            ("float f(float x, int x)", "`x` is taken"),
            ("long f(int x)", "no one size"),
            (
                "struct V { int x; }; int f(V v)",
                "`v` is a struct by value",
            ),
            ("struct V { int *x; }; int f(V *v)", "`x` has a pointer's"),
            ("int f(int v[])", "a count in digits"),
            ("int f(int v[0])", "`v` has no items"),
            ("int f(int v[999][999])", "more than 1048576 bytes"),
            ("int f(char **v)", "pointers to pointers"),
            ("int f(void *v)", "what a `void *` points to"),
            ("char *f(int x)", "`f` has a pointer's type"),
            ("int f(int x, ...)", "found `.`"),
            ("int f(int,int,int,int,int,int,int,int,int)", "room for 8"),
            (&"struct {".repeat(99), "nested"),
        ] {
            let error = Prototype::parse(text).err().unwrap();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
