package layout

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const (
	module = "github.com/daftui/daftui/"
	root   = "../../.."

	values      = "internal/figure internal/types internal/memory internal/vector internal/sqlerr internal/redact internal/origin internal/param internal/joinshape "
	expressions = values + "internal/kernel internal/function internal/expr "
	records     = "internal/figure stages/record "
	settings    = records + "internal/setting internal/joinshape "
)

// mayImport gives, for a folder and all below it, the folders of this module
// that it may import beside its own. The longest match counts.
var mayImport = map[string]string{
	"internal":           "",
	"internal/arrowtype": "internal/types",
	"internal/joinshape": "internal/sqlerr",
	"internal/memory":    "internal/figure",
	"internal/param":     "internal/sqlerr",
	"internal/vector":    values,
	"internal/kernel":    values,
	"internal/function":  values + "internal/kernel",
	"internal/expr":      expressions,
	"internal/setting":   records + "internal/machine internal/joinshape",
	"internal/testing":   "*",

	"planner":          expressions + records,
	"stages/record":    "internal/figure",
	"stages":           expressions + "planner/catalog planner/logical",
	"stages/split":     expressions + "planner/catalog planner/logical planner/optimize/estimate stages",
	"stages/joincheck": expressions + "planner/logical stages",
	"stages/adaptive":  expressions + "planner stages",
	"sources":          expressions + "planner/catalog internal/filelock",
	"tpch/bench":       records,
	"tpch":             "internal/parquetfile",

	"engine/internal/exchange": expressions,
	"engine/internal/operator": expressions + "engine/internal/exchange",
	"engine/internal/backend":  settings + "internal/sqlerr internal/param planner/dialect",
	"engine/internal/held":     "internal/figure internal/machine engine/internal/backend engine/internal/exchange",
	"engine/internal/outline":  values + records + "planner/catalog",
	"engine/internal/native": values + settings + "internal/arrowtype planner/catalog planner/dialect " +
		"planner/parse planner/syntax sources engine/internal/backend engine/internal/exchange engine/internal/held",
	"engine/internal/route": values + settings + "planner/dialect planner/parse " +
		"engine/internal/backend engine/internal/held engine/internal/native",
	"engine/internal/local": expressions + settings + "internal/arrowtype planner stages " +
		"engine/internal/exchange engine/internal/operator engine/internal/backend",
	"engine/spark": values + records + "internal/arrowtype internal/param planner/parse sources engine/internal/backend",
	"engine":       values + settings + "internal/machine planner/catalog planner/parse sources tpch",

	"ui":                  settings + "internal/param",
	"cmd/daftui/internal": settings + "internal/param internal/redact internal/machine internal/parquetfile internal/types planner/parse sources engine tpch ui",
	"cmd/daftui":          "*",
	"screenshots":         "*",
}

// inOrder lists packages of which each may import only those before it.
var inOrder = []string{"stages/record", "stages", "stages/split", "stages/adaptive"}

// onlyIn confines libraries to some folders. One that is allowed nowhere would slow every start of the program.
var onlyIn = map[string]string{
	"github.com/charmbracelet":                       "ui cmd/daftui screenshots",
	"github.com/aws":                                 "sources/internal/store",
	"github.com/spf13":                               "cmd/daftui",
	"github.com/mattn/go-sqlite3":                    "sources/internal/sqlite tpch internal/testing/difftest",
	"github.com/ncruces":                             "sources/internal/sqlite/fts5",
	"github.com/pganalyze/pg_query_go/v6/parser":     "planner/parse",
	"github.com/pganalyze":                           "",
	"github.com/apache/arrow/go/v17/parquet/pqarrow": "",
	"github.com/apache/arrow/go/v17/arrow/compute":   "",
}

var offered = []string{"engine", "stages/record"}

type source struct {
	imports []string
	comment string
	command bool
}

// packages reads all code but tests, whatever its build constraints.
func packages(t *testing.T) map[string]*source {
	t.Helper()
	all := map[string]*source{}
	err := fs.WalkDir(os.DirFS(root), ".", func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && file != "." && (entry.Name() == "testdata" || strings.ContainsAny(entry.Name()[:1], "._")):
			return fs.SkipDir
		case !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go"):
			return nil
		}
		parsed, err := parser.ParseFile(token.NewFileSet(), path.Join(root, file), nil, parser.ImportsOnly|parser.ParseComments)
		if err != nil {
			return err
		}
		if all[path.Dir(file)] == nil {
			all[path.Dir(file)] = &source{}
		}
		own := all[path.Dir(file)]
		own.comment, own.command = own.comment+parsed.Doc.Text(), own.command || parsed.Name.Name == "main"
		for _, spec := range parsed.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			own.imports = append(own.imports, imported)
		}
		return nil
	})
	if err != nil || all["engine"] == nil {
		t.Fatalf("cannot read the module: %v", err)
	}
	return all
}

func under(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func underAny(name, folders string) bool {
	return folders == "*" || slices.ContainsFunc(strings.Fields(folders), func(folder string) bool { return under(name, folder) })
}

func longestMatch(rules map[string]string, name string) (longest string) {
	for folder := range rules {
		if under(name, folder) && len(folder) > len(longest) {
			longest = folder
		}
	}
	return longest
}

func allowed(from, imported string) bool {
	if inside, ours := strings.CutPrefix(imported, module); ours {
		if at := slices.Index(inOrder, from); at >= 0 && slices.Index(inOrder, inside) > at {
			return false
		}
		rule := longestMatch(mayImport, from)
		return under(inside, from) || rule != "internal" && under(inside, rule) || underAny(inside, mayImport[rule])
	}
	if library := longestMatch(onlyIn, imported); library != "" {
		return underAny(from, onlyIn[library])
	}
	host, _, _ := strings.Cut(imported, "/")
	return from != "stages/record" || !strings.Contains(host, ".")
}

// helpsTests reports a package such as catalogtest, which only tests import.
func helpsTests(name string) bool { return strings.HasSuffix(name, "test") }

func TestImportsGoOneWay(t *testing.T) {
	for name, code := range packages(t) {
		if longestMatch(mayImport, name) == "" {
			t.Errorf("%s has no place in mayImport", name)
		}
		for _, imported := range code.imports {
			if !helpsTests(name) && (!allowed(name, imported) || strings.HasPrefix(imported, module) && helpsTests(imported)) {
				t.Errorf("%s may not import %s", name, imported)
			}
		}
	}
}

func TestTheRulesForbid(t *testing.T) {
	for from, imported := range map[string]string{
		"ui/internal/view":         module + "engine",
		"planner/bind":             module + "sources",
		"stages":                   module + "engine/internal/exchange",
		"stages/split":             module + "stages/adaptive",
		"internal/types":           module + "internal/expr",
		"engine/internal/operator": module + "planner/logical",
		"stages/record":            "github.com/zeebo/xxh3",
		"planner/parse":            "github.com/pganalyze/pg_query_go/v6",
	} {
		if allowed(from, imported) {
			t.Errorf("%s may import %s", from, imported)
		}
	}
}

func TestPackagesSayThatTheyAreNotOffered(t *testing.T) {
	for name, code := range packages(t) {
		says := strings.Contains(strings.Join(strings.Fields(code.comment), " "), "not offered to other programs")
		importable := !code.command && !strings.Contains("/"+name+"/", "/internal/")
		if says != (importable && !slices.Contains(offered, name)) {
			t.Errorf("%s: a package says that it is not offered to other programs if they can import it and it is none of %v", name, offered)
		}
	}
}
