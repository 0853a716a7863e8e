//! The personas and challenges that a suite holds: which stay, which go, and what new ones are called.

use std::collections::{HashMap, HashSet};

use rehearsal_core::{Archetype, Brand, BrandPersona};
use serde_json::{Value, json};

use super::asking::{Order, Source};
use super::{GenerationRequest, GenerationStage};
use crate::pipeline::challenges_in;
use crate::suites::keys;
use crate::{Challenge, Edit};

pub(super) struct Stock<'a> {
    brand: &'a Brand,
    request: &'a GenerationRequest,
    personas: Vec<Held<BrandPersona>>,
    /// By their persona's id.
    challenges: HashMap<String, Vec<Held<Challenge>>>,
    /// In lower case, the names of cases written by hand included.
    case_names: HashSet<String>,
    /// The archetypes whose personas were to be replaced, but for which none came.
    unchanged: HashSet<String>,
    removed_personas: Vec<usize>,
    removed_cases: Vec<usize>,
}

struct Held<T> {
    item: T,
    /// Its position in the suite's list. A new one has none.
    index: Option<usize>,
}

impl<'a> Stock<'a> {
    pub fn read(text: &str, brand: &'a Brand, request: &'a GenerationRequest) -> Self {
        let document = rehearsal_suite::document(text).unwrap_or_default();
        let mut challenges = HashMap::<_, Vec<_>>::new();
        for (index, mut item) in challenges_in(&document, &brand.personas) {
            // Keys that we do not write are a person's work.
            let mut written =
                document["cases"][index].as_object().into_iter().flat_map(|it| it.keys());
            item.pinned |=
                written.any(|key| !["name", "from", "input", "pinned"].contains(&key.as_str()));
            challenges
                .entry(item.from.clone())
                .or_default()
                .push(Held { item, index: Some(index) });
        }
        let cases = document["cases"].as_array().into_iter().flatten();
        let personas = brand.personas.iter().cloned().enumerate();
        Self {
            brand,
            request,
            personas: personas.map(|(index, item)| Held { item, index: Some(index) }).collect(),
            challenges,
            case_names: cases
                .filter_map(|it| Some(it["name"].as_str()?.trim().to_lowercase()))
                .collect(),
            unchanged: HashSet::new(),
            removed_personas: Vec::new(),
            removed_cases: Vec::new(),
        }
    }

    /// The calls that both stages take if no answer falls short.
    pub fn calls(&self) -> u64 {
        let orders = self.orders(GenerationStage::Personas);
        let mut calls = orders.iter().filter(|order| order.wanted > 0).count() as u64;
        if self.includes(GenerationStage::Challenges) {
            let stays = |persona: &&BrandPersona| self.persona_stays(persona);
            let old = self.all_personas().filter(|it| self.request.covers(it)).filter(stays);
            calls += old.count() as u64 + orders.iter().map(|it| u64::from(it.wanted)).sum::<u64>();
        }
        calls
    }

    /// What a stage must ask for, given what stays.
    pub fn orders(&self, stage: GenerationStage) -> Vec<Order> {
        let short_of = |size: u32, kept: usize| size.saturating_sub(kept as u32);
        match stage {
            _ if !self.includes(stage) => Vec::new(),
            GenerationStage::Personas => {
                let order = |archetype: &Archetype| {
                    let own = self.all_personas().filter(|it| it.archetype == archetype.name);
                    let kept = own.filter(|persona| self.persona_stays(persona)).count();
                    let wanted = short_of(self.brand.personas_per_archetype, kept);
                    Order::new(Source::Archetype(archetype.clone()), wanted)
                };
                let chosen = self.request.archetype.as_ref();
                let is_chosen = |it: &&Archetype| chosen.is_none_or(|name| *name == it.name);
                self.brand.archetypes.iter().filter(is_chosen).map(order).collect()
            }
            GenerationStage::Challenges => {
                let order = |persona: &BrandPersona| {
                    let kept = self.challenges_of(persona).filter(|it| is_kept(it)).count();
                    let wanted = short_of(self.brand.challenges_per_persona, kept);
                    Order::new(Source::Persona(persona.clone()), wanted)
                };
                self.all_personas().filter(|it| self.gets_challenges(it)).map(order).collect()
            }
        }
    }

    /// The texts that a stage's new ones must not repeat.
    pub fn staying(&self, stage: GenerationStage) -> Vec<String> {
        let texts = self.all_personas().flat_map(|persona| match stage {
            GenerationStage::Personas if self.persona_stays(persona) => vec![&persona.description],
            GenerationStage::Personas => Vec::new(),
            GenerationStage::Challenges => {
                let stays = |it: &&Challenge| is_kept(it) || !self.gets_challenges(persona);
                self.challenges_of(persona).filter(stays).map(|it| &it.input).collect()
            }
        });
        texts.cloned().collect()
    }

    /// Puts what an order brought in the place of what it replaces. Nothing replaces nothing.
    pub fn take_in(&mut self, order: Order) {
        let came_empty = order.wanted > 0 && order.items.is_empty();
        match order.source {
            Source::Archetype(archetype) if came_empty => {
                self.unchanged.insert(archetype.name);
            }
            Source::Archetype(archetype) => self.replace_personas(&archetype.name, order.items),
            Source::Persona(_) if came_empty => {}
            Source::Persona(persona) => self.replace_challenges(&persona.id, order.items),
        }
    }

    /// New items are added before old ones go, so that a list keeps its layout by never being empty.
    pub fn edits(&self) -> Vec<Edit> {
        let persona = |it: &BrandPersona| json!({ "id": it.id, "archetype": it.archetype, "description": it.description });
        let case = |it: &Challenge| json!({ "name": it.name, "from": it.from, "input": it.input });
        let lists: [(_, Vec<Value>, _); 2] = [
            (
                keys(&["brand", "personas"]),
                new(&self.personas).map(persona).collect(),
                &self.removed_personas,
            ),
            (keys(&["cases"]), self.new_challenges().map(case).collect(), &self.removed_cases),
        ];
        let mut edits = Vec::new();
        for (path, values, indices) in lists {
            if !values.is_empty() {
                edits.push(Edit::Extend { path: path.clone(), values });
            }
            if !indices.is_empty() {
                edits.push(Edit::RemoveItems { path, indices: indices.clone() });
            }
        }
        edits
    }

    /// How many personas and challenges went.
    pub fn replaced(&self) -> (u64, u64) {
        (self.removed_personas.len() as u64, self.removed_cases.len() as u64)
    }

    pub fn into_new(self) -> (Vec<BrandPersona>, Vec<Challenge>) {
        (new(&self.personas).cloned().collect(), self.new_challenges().cloned().collect())
    }

    fn replace_personas(&mut self, archetype: &str, descriptions: Vec<String>) {
        let goes = |it: &&BrandPersona| it.archetype == archetype && !self.persona_stays(it);
        let going: HashSet<_> = self.all_personas().filter(goes).map(|it| it.id.clone()).collect();
        going.iter().for_each(|id| self.replace_challenges(id, Vec::new()));
        let gone = self.personas.extract_if(.., |held| going.contains(&held.item.id));
        self.removed_personas.extend(gone.filter_map(|held| held.index));

        let mut taken = self.all_personas().map(|persona| persona.id.to_lowercase()).collect();
        let stem = id_stem(archetype);
        for (description, id) in descriptions.into_iter().zip(free_names(&stem, &mut taken)) {
            let item = BrandPersona { id, archetype: archetype.into(), description, pinned: false };
            self.personas.push(Held { item, index: None });
        }
    }

    fn replace_challenges(&mut self, from: &str, inputs: Vec<String>) {
        let own = self.challenges.entry(from.to_owned()).or_default();
        for gone in own.extract_if(.., |held| !is_kept(&held.item)) {
            self.case_names.remove(&gone.item.name.to_lowercase());
            self.removed_cases.extend(gone.index);
        }
        for (input, name) in inputs.into_iter().zip(free_names(from, &mut self.case_names)) {
            let item = Challenge { name, from: from.to_owned(), input, pinned: false };
            own.push(Held { item, index: None });
        }
    }

    fn includes(&self, stage: GenerationStage) -> bool {
        self.request.stage.is_none_or(|chosen| chosen == stage)
    }

    fn persona_stays(&self, persona: &BrandPersona) -> bool {
        !(self.includes(GenerationStage::Personas) && self.request.covers(persona))
            || persona.pinned
            || !is_numbered(&persona.id, &id_stem(&persona.archetype))
            || self.challenges_of(persona).any(is_kept)
    }

    fn gets_challenges(&self, persona: &BrandPersona) -> bool {
        self.request.covers(persona) && !self.unchanged.contains(&persona.archetype)
    }

    fn all_personas(&self) -> impl Iterator<Item = &BrandPersona> {
        self.personas.iter().map(|held| &held.item)
    }

    fn challenges_of(&self, persona: &BrandPersona) -> impl Iterator<Item = &Challenge> + use<'_> {
        self.challenges.get(&persona.id).into_iter().flatten().map(|held| &held.item)
    }

    fn new_challenges(&self) -> impl Iterator<Item = &Challenge> {
        self.all_personas().filter_map(|it| self.challenges.get(&it.id)).flat_map(|own| new(own))
    }
}

fn new<T>(held: &[Held<T>]) -> impl Iterator<Item = &T> {
    held.iter().filter(|held| held.index.is_none()).map(|held| &held.item)
}

/// A name that we would not have given shows that a person wrote it.
fn is_kept(challenge: &Challenge) -> bool {
    challenge.pinned || !is_numbered(&challenge.name, &challenge.from)
}

fn is_numbered(name: &str, stem: &str) -> bool {
    name.rsplit_once('_').is_some_and(|(start, end)| start == stem && end.parse::<u32>().is_ok())
}

fn id_stem(archetype: &str) -> String {
    archetype.to_uppercase().replace(|c: char| !c.is_alphanumeric(), "_")
}

/// `STEM_0`, `STEM_1` and so on, but for those that are taken. Each is taken as it is given.
fn free_names(stem: &str, taken: &mut HashSet<String>) -> impl Iterator<Item = String> {
    let names = (0_u32..).map(move |number| format!("{stem}_{number}"));
    names.filter(move |name| taken.insert(name.to_lowercase()))
}
