import java.nio.file.*;
import org.apache.lucene.analysis.*;
import org.apache.lucene.analysis.core.WhitespaceAnalyzer;
import org.apache.lucene.analysis.synonym.*;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;

/** Prints the terms that Solr's and Elasticsearch's parser of a synonyms file makes of a query. */
class Load {
  public static void main(String[] arguments) throws Exception {
    var parser = new SolrSynonymParser(true, true, new WhitespaceAnalyzer());
    parser.parse(Files.newBufferedReader(Path.of(arguments[0])));
    var query = new WhitespaceAnalyzer().tokenStream("", arguments[1]);
    var terms = new SynonymGraphFilter(query, parser.build(), false);
    terms.reset();
    while (terms.incrementToken()) System.out.println(terms.getAttribute(CharTermAttribute.class));
  }
}
