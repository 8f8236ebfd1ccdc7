%token NUM "num"
%start e
%%
e: e '+' e { x } | "num" | %empty ;
