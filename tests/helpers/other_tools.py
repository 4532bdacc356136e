"""One small argument, as other tools export it."""

import json

CLAIM, PREMISE = "buses should be free", "fares keep poor people at home"
TEXT = f"Free buses 😀\n\nI think {CLAIM}, because {PREMISE}."
_CLAIM, _PREMISE = ((TEXT.index(words), TEXT.index(words) + len(words)) for words in (CLAIM, PREMISE))

_DOCCANO = {
    "id": 7,
    "text": TEXT,
    "entities": [
        {"id": 40, "label": "Claim", "start_offset": _CLAIM[0], "end_offset": _CLAIM[1]},
        {"id": 41, "label": "Premise", "start_offset": _PREMISE[0], "end_offset": _PREMISE[1]},
    ],
    "relations": [{"id": 3, "from_id": 41, "to_id": 40, "type": "Supports"}],
    "Comments": [],
}
_SPANS = [
    {"start": _CLAIM[0], "end": _CLAIM[1], "token_start": 6, "token_end": 9, "label": "CLAIM"},
    {"start": _PREMISE[0], "end": _PREMISE[1], "token_start": 12, "token_end": 17, "label": "PREMISE"},
]
_PRODIGY = {
    "text": TEXT,
    "spans": _SPANS,
    "relations": [{"head": 17, "child": 9, "head_span": _SPANS[1], "label": "SUPPORTS"}],
    "answer": "accept",
    "_input_hash": 1,
}
# Its offsets count UTF-16 units. Only the tokens at a span's ends matter here.
_WEBANNO = f"""#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Component|stance|label
#T_RL=webanno.custom.Link|type|BT_webanno.custom.Component


#Text=Free buses 😀
1-1\t0-4\tFree\t_\t_\t_\t_\t

#Text={TEXT.splitlines()[-1]}
2-1\t15-16\tI\t_\t_\t_\t_\t
2-3\t23-28\tbuses\tfor[1]\tClaim[1]\tsupports\t2-9[2_1]\t
2-6\t39-43\tfree\tfor[1]\tClaim[1]\t_\t_\t
2-9\t53-58\tfares\t*[2]\tPremise[2]\t_\t_\t
2-14\t79-83\thome\t*[2]\tPremise[2]\t_\t_\t
"""
PERSUADE = (
    "essay_id_comp,full_text,discourse_id,discourse_start,discourse_end,discourse_text,discourse_type,"
    f'hierarchical_id\nE1,"{TEXT}",10,0,20,Free buses,Unannotated,\n'
    f'E1,"{TEXT}",11,20,40,{CLAIM} ,Claim,\nE1,"{TEXT}",12,50,80,{PREMISE},Evidence,11.0\n'
)
EXPORTS = {
    "doccano.jsonl": json.dumps(_DOCCANO),
    "prodigy.jsonl": json.dumps(_PRODIGY),
    "webanno.tsv": _WEBANNO,
    "persuade.csv": PERSUADE,
}
