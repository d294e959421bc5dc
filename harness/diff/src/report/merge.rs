//! Joins the reports of a run's shards.

use std::ops::Range;

use super::{Plan, Report, Status, coverage};
use crate::{Error, Result, Shard};

impl Report {
    /// Joins the reports of all shards of one run, in any order, into the report that the
    /// whole run would have given.
    ///
    /// Reports of different runs, and seeds that are left out or covered twice, are refused.
    pub fn merge(reports: impl IntoIterator<Item = Self>) -> Result<Self> {
        let mut shards = reports
            .into_iter()
            .map(with_range)
            .collect::<Result<Vec<_>>>()?;
        shards.sort_by_key(|(range, ..)| (range.start, range.end));
        let Some((_, plan, first)) = shards.first() else {
            return Err(Error::invalid("there are no reports to merge"));
        };
        for (_, other_plan, other) in &shards {
            same_run(first, plan, other, other_plan)?;
        }
        let plan = Plan {
            shard: Shard::WHOLE,
            ..*plan
        };
        covers_once(shards.iter().map(|(_, plan, _)| plan.shard), &plan)?;

        let mut whole = shards.remove(0).2;
        shards.into_iter().for_each(|(.., next)| whole.append(next));
        Ok(Self {
            plan: Some(plan),
            ..whole
        })
    }

    /// Adds the shard that follows, unless the run would have stopped before it.
    fn append(&mut self, next: Self) {
        self.status = match (self.status, next.status) {
            (Status::Diverged | Status::Fault, _) => return,
            (Status::Interrupted, Status::Equal | Status::Inconclusive) => Status::Interrupted,
            (status, Status::Empty) | (_, status) => status,
        };
        self.runs += next.runs;
        self.searched.add(next.searched);
        self.frames += next.frames;
        self.values += next.values;
        if next.not_compared.len() > self.not_compared.len() {
            self.not_compared = next.not_compared;
        }
        for (name, count) in next.stats {
            *self.stats.entry(name).or_default() += count;
        }
        self.stubs.extend(next.stubs);
        self.unset.extend(next.unset);
        self.waiver = None;
        let earlier = std::mem::take(&mut self.reasons);
        self.add_reasons([earlier, next.reasons].concat());
        self.coverage = coverage::merge(std::mem::take(&mut self.coverage), next.coverage);
        (self.divergence, self.fault) = (next.divergence, next.fault);
    }
}

fn with_range(report: Report) -> Result<(Range<u64>, Plan, Report)> {
    let plan = report
        .plan
        .ok_or_else(|| Error::invalid("a replay's report cannot be merged"))?;
    let range = plan.shard.range(plan.runs);
    let complete = report.runs == range.end - range.start && report.site().is_none();
    let consistent = match report.status {
        Status::Equal => complete && report.values > 0 && report.reasons.is_empty(),
        Status::Inconclusive => complete && !report.reasons.is_empty(),
        Status::Empty => complete && report.values == 0,
        Status::Diverged => report.divergence.is_some(),
        Status::Fault => report.fault.is_some(),
        Status::Interrupted => report.site().is_none(),
    };
    if !consistent {
        return Err(Error::invalid(format!(
            "the report of shard {} contradicts itself",
            plan.shard
        )));
    }
    Ok((range, plan, report))
}

fn same_run(a: &Report, a_plan: &Plan, b: &Report, b_plan: &Plan) -> Result {
    let facts = |report: &Report, plan: &Plan| {
        let port = report.port_cmd.as_ref().or(report.port.as_ref());
        let original = report
            .recording
            .as_ref()
            .map_or("an executable", |_| "a recording");
        [
            ("suites", report.suite.clone()),
            (
                "executables",
                format!("sha256 {}", report.executable.sha256),
            ),
            ("float models", report.float.to_string()),
            ("symbols", format!("digest {}", report.symbols)),
            ("ports", port.map_or("the built-in port", |it| it).into()),
            ("waivers", format!("[{}]", report.waived.join(", "))),
            ("kinds of original", original.into()),
            ("first seeds", plan.seed.to_string()),
            ("numbers of runs", plan.runs.to_string()),
            ("efforts of search", plan.search.to_string()),
            ("numbers of frames", plan.frames.to_string()),
        ]
    };
    match facts(a, a_plan)
        .into_iter()
        .zip(facts(b, b_plan))
        .find(|(a, b)| a != b)
    {
        Some(((what, a), (_, b))) => Err(Error::invalid(format!(
            "the reports have different {what}: {a} in shard {}, and {b} in shard {}",
            a_plan.shard, b_plan.shard
        ))),
        None => Ok(()),
    }
}

fn covers_once(sorted: impl Iterator<Item = Shard>, plan: &Plan) -> Result {
    let seeds = |range: Range<u64>| {
        let [first, last] =
            [range.start, range.end - 1].map(|number| plan.seed.wrapping_add(number));
        format!("seeds {first} to {last}")
    };
    let gap = |range| Err(Error::invalid(format!("no report covers {}", seeds(range))));
    let (mut covered, mut earlier) = (0, Shard::WHOLE);
    for shard in sorted {
        let range = shard.range(plan.runs);
        if range.is_empty() {
            continue;
        } else if range.start > covered {
            return gap(covered..range.start);
        } else if range.start < covered {
            let twice = seeds(range.start..covered.min(range.end));
            let cause = format!("two reports cover {twice}: shards {earlier} and {shard}");
            return Err(Error::invalid(cause));
        }
        (covered, earlier) = (range.end, shard);
    }
    if covered < plan.runs {
        return gap(covered..plan.runs);
    }
    Ok(())
}
