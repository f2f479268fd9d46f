public class AppTest {
  @org.junit.Test
  public void writesATemporaryFile() throws Exception {
    org.junit.Assert.assertTrue(java.io.File.createTempFile("app", null).delete());
  }
}
