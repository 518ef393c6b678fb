import java.nio.file.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.en.*;
import org.apache.lucene.analysis.standard.*;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Given a synonyms file, and then queries that each have a document after them, prints each query's hits. */
class Load {
  static SynonymMap parsed(String file, Analyzer analyzer) throws Exception {
    var parser = new SolrSynonymParser(true, true, analyzer);
    parser.parse(Files.newBufferedReader(Path.of(file)));
    return parser.build();
  }

  public static void main(String[] arguments) throws Exception {
    parsed(arguments[0], new EnglishAnalyzer());
    var synonyms = parsed(arguments[0], new StandardAnalyzer(EnglishAnalyzer.ENGLISH_STOP_WORDS_SET));
    var inTheHeadersOrder = new Analyzer() {
      protected TokenStreamComponents createComponents(String field) {
        var source = new StandardTokenizer();
        var words = new StopFilter(new LowerCaseFilter(source), EnglishAnalyzer.ENGLISH_STOP_WORDS_SET);
        return new TokenStreamComponents(source, new PorterStemFilter(new SynonymGraphFilter(words, synonyms, false)));
      }
    };
    for (int at = 1; at < arguments.length; at += 2) {
      var index = new ByteBuffersDirectory();
      try (var writer = new IndexWriter(index, new IndexWriterConfig(new EnglishAnalyzer()))) {
        writer.addDocument(java.util.List.of(new TextField("text", arguments[at + 1], Field.Store.NO)));
      }
      var query = new QueryBuilder(inTheHeadersOrder).createBooleanQuery("text", arguments[at]);
      System.out.println(new IndexSearcher(DirectoryReader.open(index)).count(query));
    }
  }
}
