//! `shakedown probe`.

use std::io::{self, IsTerminal};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use shakedown_diff::Side;

use crate::failure::Result;
use crate::flags::{self, DEFAULT_SUITE, Original, parse};
use crate::output;
use crate::suites::{self, FindSuite};

const EXAMPLES: &str = "\
Examples:
  printf 'shake 2 1 20 0\\nabsorb\\n' | shakedown probe camera --side original
  shakedown run field --port-cmd 'shakedown probe field'";

/// Serve one side on standard input and output, in the protocol of --port-cmd
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Probe {
    /// The suite whose requests are answered
    #[arg(default_value = DEFAULT_SUITE, value_parser = parse::suite(), ignore_case = true)]
    suite: String,
    /// Which side answers
    #[arg(long, default_value = "port", value_parser = side(), ignore_case = true)]
    side: Side,
    #[command(flatten)]
    original: Original,
}

fn side() -> impl TypedValueParser<Value = Side> {
    PossibleValuesParser::new(["port", "original"]).map(|name| match &*name.to_lowercase() {
        "port" => Side::Port,
        _ => Side::Original,
    })
}

impl Probe {
    /// Ctrl-C keeps its usual effect: there is nothing to report, and a read must not outlast it.
    pub fn run(self, own: &FindSuite) -> Result<u8> {
        let harness = suites::named(&self.suite, own)?;
        let options = flags::options(&[&self.original]);
        if self.side == Side::Port && options.elf.is_some() {
            output::note("note: the port answers, so --elf has no effect without --side original");
        }
        let (mut input, mut output) = (io::stdin().lock(), io::stdout().lock());
        if input.is_terminal() {
            output::note("Type one request a line. Ctrl-D ends.");
        }
        harness.probe(self.side, &mut input, &mut output, &options)?;
        Ok(0)
    }
}
