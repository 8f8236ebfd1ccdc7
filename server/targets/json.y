// Skeletons of JSON texts: parse trees without the names of their nonterminals
%token STRING NUMBER

%%

text     : value ;
value    : STRING | NUMBER | "true" | "false" | "null" | object | array ;
object   : '{' '}' | '{' members '}' ;
members  : member | member ',' members ;
member   : STRING ':' value ;
array    : '[' ']' | '[' elements ']' ;
elements : value | value ',' elements ;
