import java.io.StringReader;
import java.io.StringWriter;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.transform.TransformerFactory;
import javax.xml.transform.dom.DOMSource;
import javax.xml.transform.stream.StreamResult;
import org.xml.sax.InputSource;

/** A steady load: the JDK's XML libraries parse a document and write it out, so many times. */
public class Steady {
    public static void main(String[] words) throws Exception {
        String text = "<order>" + "<line id='7' unit='kg'>bolts &amp; nuts</line>".repeat(2000) + "</order>";
        var parser = DocumentBuilderFactory.newInstance().newDocumentBuilder();
        var writer = TransformerFactory.newInstance().newTransformer();
        for (int round = 0; round < Integer.parseInt(words[0]); round++)
            writer.transform(new DOMSource(parser.parse(new InputSource(new StringReader(text)))),
                             new StreamResult(new StringWriter()));
    }
}
