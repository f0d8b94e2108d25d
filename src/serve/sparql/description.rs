//! The SPARQL 1.1 service description.

use axum::http::StatusCode;
use oxigraph::io::{RdfFormat, RdfParser, RdfSerializer};

use super::formats::{GRAPHS, Wanted, content_type, not_acceptable};
use super::messages::Reply;
use crate::graph::publish::Graph;
use crate::serve::Refusal;

pub(super) fn describe(host: &str, wanted: &Wanted) -> Result<Reply, Refusal> {
    let place = wanted
        .graph
        .ok_or_else(|| Refusal::new(StatusCode::NOT_ACCEPTABLE, not_acceptable(&GRAPHS)))?;
    let named = Graph::ALL.into_iter().filter(|&graph| graph != Graph::Facts);
    let named: String = named
        .map(|graph| format!("; sd:namedGraph [ a sd:NamedGraph; sd:name {} ]", graph.name()))
        .collect();
    let turtle = format!(
        "PREFIX sd: <http://www.w3.org/ns/sparql-service-description#>
        PREFIX format: <http://www.w3.org/ns/formats/>
        <> a sd:Service; sd:endpoint <>; sd:supportedLanguage sd:SPARQL11Query;
            sd:resultFormat format:SPARQL_Results_JSON, format:SPARQL_Results_XML, format:SPARQL_Results_CSV,
                format:SPARQL_Results_TSV, format:Turtle, format:N-Triples, format:RDF_XML, format:JSON-LD;
            sd:defaultDataset [ a sd:Dataset; sd:defaultGraph [ a sd:Graph ] {named} ] ."
    );
    let parser =
        RdfParser::from_format(RdfFormat::Turtle).with_base_iri(format!("http://{host}/sparql"));
    let parser = parser.map_err(|error| Refusal::new(StatusCode::BAD_REQUEST, error))?;
    let mut writer = RdfSerializer::from_format(GRAPHS[place].1).for_writer(Vec::new());
    for quad in parser.for_slice(&turtle) {
        writer
            .serialize_quad(&quad.expect("the description is Turtle"))
            .expect("a vector takes anything");
    }
    let body = writer.finish().expect("a vector takes anything");
    Ok(Reply { status: StatusCode::OK.as_u16(), content_type: content_type(GRAPHS[place].0), body })
}
